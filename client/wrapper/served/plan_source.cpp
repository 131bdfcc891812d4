#include "client/wrapper/served/plan_source.h"

#include "client/config/config_file.h"
#include "client/config/plan_file.h"
#include "client/connection/plan_client.h"
#include "client/connection/relay.h"
#include "client/ledger/ledger.h"
#include "client/wrapper/command/llvm_text.h"
#include "client/wrapper/plan/compile_key.h"
#include "client/wrapper/plan/plan_flags.h"
#include "client/wrapper/served/outage.h"
#include "client/wrapper/served/pinned_plan.h"
#include "daemon/store/plan_stamps.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost::wrapper {
namespace {

constexpr std::chrono::seconds kPatience{3};
constexpr std::chrono::milliseconds kPatienceInOutage{100};
constexpr std::chrono::seconds kPatienceForReport{1};

/// Objects that were compiled before there was such a file depend on the daemon's stamps.
void date_stamps_of(const PlanSet& set, const Locations& locations) {
  const PlanStamps stamps(locations.state);
  if (!set.model.empty()) PlanStamps::touch(stamps.of_models());
  for (const CompilePlans& plans : set.compiles) {
    std::set<std::string> units;
    for (const auto& [key, value] : plans.plan) units.insert(key.unit);
    for (const std::string& unit : units)
      PlanStamps::touch(
          stamps.of_plans(plans.compiler + ' ' + set.llvm_version, plans.flags, unit));
  }
}

PlanAnswer ask_file(const std::filesystem::path& file, const Compile& compile,
                    const Locations& locations) {
  PlanRequest request = {key_of(compile, locations),
                         to_valid_utf8(environment_variable(kTargetVariable))};
  if (compile.invocation.is_native() && compile.command.native_cpu.empty())
    request.target = host_target();
  const PlanSet set = read_plan_file(file);
  if (Ledger(locations.state).note_plan_file(file)) date_stamps_of(set, locations);
  PlanAnswer answer = pinned_plan(set, request, file);
  if (set.plugin_version == TRUECOST_VERSION) return answer;
  const std::string doubt = fmt::format("{} pins truecost {}, and this is " TRUECOST_VERSION
                                        "; tune again, or import and export it",
                                        file.string(), set.plugin_version);
  if (strict()) throw Error("{}", doubt);
  warn_once(locations.state, doubt);
  return answer;
}

/// Among those that have overrides for the compile, where none has its marks.
std::set<std::string> own_projects(const PlanAnswer& answer, const Checkout& checkout) {
  std::set<std::string> by_names;
  for (const Project& project : answer.candidates) {
    if (checkout.copy_of(project)) return {project.id};
    const bool names_this_file =
        !checkout.is_named() && project.is_known_by_names() && answer.projects.contains(project.id);
    if (names_this_file || checkout.has_file_of(project)) by_names.insert(project.id);
  }
  return by_names;
}

PlanAnswer ask_for_project(PlanClient& daemon, PlanRequest request, const Checkout& checkout) {
  request.marks = checkout.marks();
  PlanAnswer answer = daemon.ask(request);
  if (answer.candidates.empty()) return answer;
  request.projects = own_projects(answer, checkout);
  if (request.projects == answer.projects) return answer;
  if (!request.projects.empty()) return daemon.ask(request);
  std::erase_if(answer.plan.overrides,
                [](const auto& entry) { return entry.first.layer != Layer::kModel; });
  return {.plan = std::move(answer.plan)};
}

Checkout checkout_of(const Compile& compile, const Locations& locations) {
  namespace fs = std::filesystem;
  return {fs::current_path(),
          fs::weakly_canonical(fs::absolute(compile.invocation.sources.front().path)).parent_path(),
          locations};
}

/// A plan names a file without its folder, so it may be for another file of the project.
bool has_namesakes(const Compile& compile, const PlanOrigin& origin, const Locations& locations) {
  std::filesystem::path root;
  if (!origin.committed.empty()) {
    root = origin.configs.back().parent_path();
  } else if (const Checkout checkout = checkout_of(compile, locations);
             checkout.is_in_repository() || checkout.is_named()) {
    root = checkout.folders().back();
  } else {
    root = source_tree_of(std::filesystem::current_path());
  }
  std::multiset<std::string> names;
  for (const std::filesystem::path& source : sources_under(root)) names.insert(source.filename());
  return std::ranges::any_of(compile.invocation.sources, [&](const SourceFile& source) {
    return names.count(source.path.filename()) > 1;
  });
}

/// Empty where all that the wrapper can judge applies.
std::string why_left_out(const PlanAnswer& answer, const Compile& compile) {
  if (!answer.made_for.empty()) {
    return describe_other_flags(
        printable(answer.made_for),
        compile.compiler.describe() + ' ' + flags_key(compile.invocation.codegen_flags));
  }
  return answer.stale_fingerprints.empty()
             ? ""
             : "the file's code has changed since its file-wide settings were measured";
}

/// Nothing in an outage.
std::optional<PlanAnswer> ask_daemon(const Compile& compile, const Locations& locations) {
  const std::string server = environment_variable(kServerVariable);
  const Outage outage(server.empty() ? locations.state
                                     : locations.state / "servers" / digest(server));
  const bool troubled = outage.recent() && !strict();
  try {
    // Kept until the process becomes the compiler, which is sooner than shutting gRPC down.
    static PlanClient daemon(locations, {.patience = troubled ? kPatienceInOutage : kPatience,
                                         .start_daemon = !troubled});
    PlanRequest request = {key_of(compile, locations),
                           to_valid_utf8(environment_variable(kTargetVariable))};
    if (!server.empty() && request.target.empty()) request.target = host_target();
    PlanAnswer answer =
        ask_for_project(daemon, std::move(request), checkout_of(compile, locations));
    outage.clear();
    return answer;
  } catch (const Unanswered& failure) {
    if (strict()) throw;
    outage.record(failure.what());
    return std::nullopt;
  }
}

}  // namespace

PlanFlags work_out_flags(const Compile& examined, const PlanOrigin& origin,
                         const Locations& locations, const FlagCache& cache) {
  const Compile compile = with_code_digests(examined);
  const auto answer = origin.file.empty() ? ask_daemon(compile, locations)
                                          : ask_file(origin.file, compile, locations);
  if (!answer) return cache.last().value_or(PlanFlags());

  PlanFlags found{.stale = {answer->stale_fingerprints.begin(), answer->stale_fingerprints.end()}};
  PluginPlan plan{answer->plan.overrides};
  keep_applicable(plan.overrides, compile);
  for (const auto& [key, value] : plan.overrides) {
    if (key.layer == Layer::kFile) found.fresh.push_back(key.fingerprint);
  }
  const std::string why = why_left_out(*answer, compile);
  const bool names_file =
      !why.empty() || std::ranges::any_of(plan.overrides, [](const auto& entry) {
        return !entry.first.unit.empty();
      });
  Arguments options;
  if (strict()) options.emplace_back("-truecost-strict");
  if (names_file && has_namesakes(compile, origin, locations)) {
    options.emplace_back("-truecost-namesakes");
    found.stale.clear();
  } else if (!why.empty()) {
    found.left_out = {why};
  }
  if (!plan.overrides.empty()) found.flags = plan_flags(plan, compile, locations.cache, options);
  cache.keep(found);
  return found;
}

std::filesystem::path read_plan_key(const CompilerCommand& /*command*/,
                                    const std::filesystem::path& config) {
  return plan_named_in(config);
}

void relay(const Locations& locations) { relay_for_shared_daemon(locations); }

void report_failure(const CompilerCommand& command) {
  const Locations locations = Locations::from_environment();
  try {
    PlanClient(locations, {.patience = kPatienceForReport})
        .report({.compile =
                     key_of(Compile::examine(command, command.parse(), locations.cache), locations),
                 .failed = true});
  } catch (const Error&) {
    warn_once(locations.state, "a compile failed with its plan, and was done again bare");
  }
}

}  // namespace truecost::wrapper
