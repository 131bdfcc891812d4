#include "client/wrapper/job/job_build.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "client/connection/plan_client.h"
#include "client/wrapper/job/object_cache.h"
#include "client/wrapper/plan/compile_key.h"
#include "client/wrapper/plan/plan_flags.h"
#include "client/wrapper/served/plan_dependencies.h"
#include "models/plan/milestones.h"
#include "models/plan/patch_protocol.h"
#include "models/plan/plugin_variables.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kPatienceInJob{30};

fs::path make_log_directory() {
  const fs::path logs = environment_variable(kJobLogsVariable);
  if (logs.empty()) {
    throw Error("{} is set without {}; pass both to the compiler, or neither", kJobTokenVariable,
                kJobLogsVariable);
  }
  fs::create_directories(logs);
  std::string folder = fs::absolute(logs) / "compile-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), logs.string());
  }
  return folder;
}

ObjectCache::Form form_for(const PluginPlan& plan) {
  const auto is_set = [](const char* name) { return !environment_variable(name).empty(); };
  if (is_set(kJobShiftVariable)) return ObjectCache::Form::kShifted;
  return is_set(kJobLinksVariable) && !plan.watch.empty() ? ObjectCache::Form::kPatchable
                                                          : ObjectCache::Form::kPlain;
}

WaitStatus compile_candidate(const Compile& compile, PluginPlan plan, const fs::path& log_directory,
                             const Arguments& for_link) {
  keep_applicable(plan.overrides, compile);
  if (compile.invocation.rust && plan.overrides.empty() && plan.watch.empty())
    return run(compile.command.with());
  const std::string counting = plan.watch.empty() ? "" : environment_variable(kJobCountVariable);
  std::optional<ObjectCache> cache;
  if (const fs::path folder = environment_variable(kJobCacheVariable);
      !folder.empty() && compile.invocation.steps && counting.empty()) {
    cache.emplace(folder, compile, plan, form_for(plan));
    if (const std::optional<WaitStatus> status = cache->deliver(log_directory)) return *status;
  }
  Arguments options = {"-truecost-log=" + log_directory.string(), "-truecost-verify",
                       "-truecost-frames"};
  if (!counting.empty()) options.push_back("-truecost-count=" + counting);
  // Those of code with milestones do not hold for an unwatched build.
  if (cache && (!plan.watch.empty() || environment_variable(kMilestonesVariable).empty()))
    options.push_back(cache->certificates_option());
  const bool shifted = form_for(plan) == ObjectCache::Form::kShifted;
  if (shifted) options.emplace_back("-truecost-shift");
  // The plan goes beside the logs, so that it is removed with them.
  Arguments flags = plan_flags(plan, compile, log_directory.parent_path(), options);
  flags.insert(flags.end(), for_link.begin(), for_link.end());
  if (!plan.watch.empty() && counting.empty()) flags.emplace_back("-gline-tables-only");
  // With a new log folder each time, trials could only push the user's objects out of ccache.
  ::setenv("CCACHE_DISABLE", "1", 1);
  const WaitStatus status = run(compile.command.with(flags));
  if (!cache) return status;
  cache->keep_dependency_file();
  if (status.succeeded() && !shifted && !plan.has_own_overrides() && plan.watch.empty()) {
    cache->keep_if_repeated(log_directory);
  }
  return status;
}

/// Samples are attributed by symbol and line.
CompilerCommand unstripped(const CompilerCommand& command, const Invocation& invocation) {
  return {.program = command.program,
          .arguments = invocation.unstripped.value_or(command.arguments),
          .native_cpu = command.native_cpu};
}

/// The build strips them later, and samples are attributed by symbol.
void keep_unstripped(const Invocation& invocation) {
  const fs::path folder = environment_variable(kJobUnstrippedVariable);
  if (folder.empty()) return;
  for (const fs::path& output : invocation.outputs) {
    std::error_code no_file;
    if ((fs::status(output, no_file).permissions() & fs::perms::owner_exec) == fs::perms::none)
      continue;
    fs::copy_file(output, folder / digest(fs::absolute(output).native()),
                  fs::copy_options::overwrite_existing, no_file);
  }
}

}  // namespace

void compile_in_job(const CompilerCommand& command, const std::string& token) {
  const Invocation invocation = command.parse();
  if (invocation.pass_through && !compiles_program(*invocation.pass_through)) {
    if (invocation.pass_through != PassThrough::kNoSource) become(command.with());
    const WaitStatus linked = run(unstripped(command, invocation).with());
    keep_unstripped(invocation);
    linked.end_likewise();
  }

  const Locations locations = Locations::from_environment();
  Compile compile = with_code_digests(
      Compile::examine(unstripped(command, invocation), invocation, locations.cache));
  if (!compile.pass_through && !fs::exists(compile.compiler.plugin())) {
    compile.pass_through = PassThrough::kNoPlugin;
  }
  PlanClient daemon(locations, {.patience = kPatienceInJob, .in_job = true});
  CompileReport report{.compile = key_of(compile, locations),
                       .job_token = token,
                       .arguments = command.as_typed(),
                       .directory = fs::current_path()};
  for (const fs::path& output : invocation.outputs) {
    if (output != "-") report.outputs.push_back(fs::absolute(output));
  }
  for (const SourceFile& source : invocation.sources)
    report.source_paths.push_back(fs::weakly_canonical(fs::absolute(source.path)));
  report.passed_through = compile.why_passed_through();
  if (!compile.pass_through) report.log_directory = make_log_directory();
  Arguments for_link;
  if (!compile.pass_through && invocation.optimizes_in_link) {
    for_link = link_flags(compile.compiler);
    report.link_log_directory = make_log_directory();
    ::setenv(kLinkLogsVariable, report.link_log_directory.c_str(), 1);
    // Last, to beat the user's own: a hit in that cache would leave no log.
    compile.command.arguments.insert(compile.command.arguments.end(),
                                     {"-Xlinker", "--thinlto-cache-dir="});
  }
  const bool compiles = !compile.pass_through && !compile.sources.empty();
  const WaitStatus status =
      compiles
          ? compile_candidate(
                compile,
                daemon
                    .ask({.compile = report.compile, .job_token = token, .outputs = report.outputs})
                    .plan,
                report.log_directory, for_link)
          : run(compile.command.with(for_link));
  // Objects that a job leaves alone stay in the tree.
  if (compiles && status.succeeded()) {
    record_dependencies(compile,
                        plan_dependencies(compile, PlanOrigin::of(compile, locations), locations),
                        locations);
  }
  // Cargo then makes the program again in any other build, even after the job was killed.
  if (invocation.rust && invocation.dependency_file && compiles && status.succeeded() &&
      !fs::is_empty(report.log_directory))
    std::ofstream(*invocation.dependency_file, std::ios::app) << fmt::format(
        "# env-dep:{}={}\n", kJobLogsVariable, environment_variable(kJobLogsVariable));
  keep_unstripped(invocation);
  report.failed = !compile.pass_through && !status.succeeded();
  daemon.report(report);
  status.end_likewise();
}

void compile_ahead(const CompilerCommand& command, const fs::path& plan_file) {
  const Invocation invocation = command.parse();
  const Compile compile = with_code_digests(Compile::examine(
      unstripped(command, invocation), invocation, Locations::from_environment().cache));
  const fs::path folder = environment_variable(kJobCacheVariable);
  if (compile.pass_through || !invocation.steps || folder.empty()) {
    throw Error("this command cannot be compiled ahead");
  }
  auto plan = from_json<PluginPlan>(read_file(plan_file).value_or(""));
  keep_applicable(plan.overrides, compile);
  const fs::path pause_folder = environment_variable(kJobPauseVariable);
  const ObjectCache cache(folder, compile, plan, form_for(plan));
  if (!pause_folder.empty()) {
    if (const WaitStatus status = cache.fill_and_pause(pause_folder); !status.succeeded())
      status.end_likewise();
    write_atomically(pause_folder / kAllPaused, "");
    // The paused compiles last as long as this command, which the daemon ends.
    for (;;) ::pause();
  }
  const fs::path preview_logs = environment_variable(kJobPreviewVariable);
  (preview_logs.empty() ? cache.fill() : cache.preview(preview_logs)).end_likewise();
}

}  // namespace truecost::wrapper
