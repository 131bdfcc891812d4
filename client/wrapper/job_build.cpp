#include "client/wrapper/job_build.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "client/wrapper/plan_client.h"
#include "client/wrapper/plan_flags.h"
#include "models/error.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kPatience{30};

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

Arguments candidate_flags(CompilePlan plan, const Compile& compile, const fs::path& log_directory) {
  keep_applicable(plan.overrides, compile);
  // The plan goes beside the logs, so that it is removed with them.
  Arguments flags = plan_flags(plan, compile, log_directory.parent_path(),
                               {"-truecost-log=" + log_directory.string(), "-truecost-verify"});
  if (!plan.watch.empty()) flags.emplace_back("-gline-tables-only");
  return flags;
}

}  // namespace

void compile_in_job(const CompilerCommand& command, const std::string& token) {
  Invocation invocation = Invocation::parse(command.arguments);
  // Samples are attributed by symbol and line.
  CompilerCommand unstripped{.program = command.program,
                             .arguments = invocation.unstripped.value_or(command.arguments)};
  if (invocation.pass_through && !compiles_program(*invocation.pass_through)) {
    become((invocation.pass_through == PassThrough::kNoSource ? unstripped : command).with());
  }

  const Locations locations = Locations::from_environment();
  Compile compile = Compile::examine(std::move(unstripped), std::move(invocation), locations.cache);
  if (!compile.pass_through && !fs::exists(plugin_path())) {
    compile.pass_through = PassThrough::kNoPlugin;
  }
  PlanClient daemon(locations, {.patience = kPatience, .job_token = token});
  CompileReport report{.arguments = command.with()};
  Arguments flags;
  if (!compile.pass_through) {
    report.log_directory = make_log_directory();
    flags = candidate_flags(daemon.get_plan(compile), compile, report.log_directory);
    // With a new log folder each time, trials could only push the user's objects out of ccache.
    ::setenv("CCACHE_DISABLE", "1", 1);
  }
  const WaitStatus status = run(compile.command.with(flags));
  report.failed = !compile.pass_through && !status.succeeded();
  daemon.report(compile, report);
  status.end_likewise();
}

}  // namespace truecost::wrapper
