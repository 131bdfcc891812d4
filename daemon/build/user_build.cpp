#include "daemon/build/user_build.h"

#include <algorithm>

#include "models/plan/milestones.h"
#include "support/error.h"
#include "support/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// So that `truecost-cc` is found also when truecost was run by its full path, and takes its plans
/// from this daemon.
void add_our_programs(Surroundings& surroundings) {
  set_variable(surroundings, kPlanVariable, "");
  set_variable(surroundings, kStrictVariable, "");
  // Or CMake takes an installed file for a copy of any that is less than a second newer.
  set_variable(surroundings, "CMAKE_INSTALL_ALWAYS", "1");
  for (std::string& entry : surroundings.environment) {
    if (entry.starts_with("PATH=")) entry += ':' + program_folder().string();
  }
}

void put_first(Surroundings& surroundings, const std::string& search_path, std::string folders) {
  for (const std::string& entry : surroundings.environment) {
    if (entry.starts_with(search_path + '=')) folders += ':' + entry.substr(search_path.size() + 1);
  }
  set_variable(surroundings, search_path, folders);
}

}  // namespace

Surroundings UserBuild::job_surroundings() const {
  Surroundings surroundings = setting_.surroundings;
  add_our_programs(surroundings);
  set_variable(surroundings, kJobCacheVariable, cache());
  set_variable(surroundings, kMilestonesVariable, milestones_);
  // A cache hit would leave no log, and trials would push the user's objects out of the cache.
  set_variable(surroundings, "CCACHE_DISABLE", "1");
  return surroundings;
}

Paths dated_outputs(const CompileUnit& unit) {
  Paths files = unit.outputs();
  for (const fs::path& output : unit.outputs()) {
    // Libtool writes .libs/x.o for the target x.lo.
    const fs::path folder = output.parent_path();
    files.insert(
        ((folder.filename() == ".libs" ? folder.parent_path() : folder) / output.filename())
            .replace_extension(".lo"));
  }
  return files;
}

CompileKey UserBuild::key_of(const CompileKey& compile,
                             const std::vector<fs::path>& outputs) const {
  const auto without_definitions = [](CompileKey key) {
    for (Source& source : key.sources) source.definitions.clear();
    return key;
  };
  if (outputs.empty() || units_.contains(compile)) return compile;
  for (const auto& [key, unit] : units_) {
    if (unit.outputs().contains(outputs.front()) &&
        without_definitions(key) == without_definitions(compile))
      return key;
  }
  return compile;
}

PluginPlan UserBuild::request_for(const CompileUnit& unit, const BuildRequest& request) const {
  PluginPlan own = unit.request(request.plan, setting_.fp_as_flags_allow, request.watched);
  if (!request.as_served) return own;
  for (const auto& [key, other] : units_) {
    if (key.compiler != unit.compile().compiler ||
        key.codegen_flags != unit.compile().codegen_flags)
      continue;
    for (const auto& entry : other.bind(request.plan, setting_.fp_as_flags_allow)) {
      if (entry.first.unit.empty()) own.overrides.insert(entry);
    }
  }
  return own;
}

Completion UserBuild::build(const BuildRequest& request, const std::stop_token& stop) {
  std::map<CompileKey, PluginPlan> wanted;
  std::map<CompileUnit*, const PluginPlan*> outdated;
  Paths stale = request.stale;
  for (auto& [key, unit] : units_) {
    if (!unit.hot()) continue;
    const PluginPlan& plan = wanted[key] = request_for(unit, request);
    if (unit.is_built_with(plan)) continue;
    unit.invalidate();
    outdated[&unit] = &plan;
    stale.merge(dated_outputs(unit));
  }
  const auto planner = [&](const CompileKey& key) {
    const auto found = wanted.find(key);
    return found == wanted.end() ? PluginPlan() : found->second;
  };

  const fs::path logs = setting_.scratch / "logs";
  fs::remove_all(logs);
  fs::create_directories(logs);
  Command command{.text = setting_.command,
                  .surroundings = job_surroundings(),
                  .time_limit = request.time_limit};
  set_variable(command.surroundings, kJobLogsVariable, logs);
  if (request.shifted) set_variable(command.surroundings, kJobShiftVariable, "1");
  set_variable(command.surroundings, kJobUnstrippedVariable, unstripped_);
  set_variable(command.surroundings, kJobCountVariable, request.counting);
  if (!request.links.empty()) {
    set_variable(command.surroundings, kJobLinksVariable, request.links);
    // clang, flang and gcc look there first for the linker.
    put_first(command.surroundings, "COMPILER_PATH", request.links);
  }

  Completion completion;
  const auto with_model = [&](const PlanRequest& asked) {
    return over_model(planner(key_of(asked.compile, asked.outputs)), asked.compile);
  };
  const auto reports = exchange_.host(with_model, [&](const std::string& token) {
    set_variable(command.surroundings, kJobTokenVariable, token);
    completion = run_traced(command, stale, stop);
  });
  for (const CompileReport& report : reports) {
    const auto known = units_.find(key_of(report.compile, report.outputs));
    frames_.update(report, /*with_names=*/report.compile.sources.empty() ||
                               (known != units_.end() && known->second.hot()));
    if (!report.failed && !report.compile.sources.empty()) {
      const CompileKey key = key_of(report.compile, report.outputs);
      units_[key].update(report, planner(key));
    }
  }
  all_stamps_.merge(stamps());
  // The build may have ended between a compile and the archive or link that takes it in.
  if (!completion.succeeded()) {
    for (const auto& [unit, plan] : outdated) unit->invalidate();
  }
  take_in_files(completion.files, stale, reports);
  watched_.require_unchanged();
  if (!completion.succeeded()) return completion;
  for (const auto& [unit, plan] : outdated) {
    if (unit->is_built_with(*plan)) continue;
    throw Error(
        "the build did not compile {} again as it did before. If it is of a bundled library that "
        "is "
        "built only once, add that library's own build to --build; if the build tool ignores file "
        "dates, remove the objects there first",
        unit->name());
  }
  take_in_links(reports);
  // No other build may take these objects for its own.
  if (request.shifted || !request.links.empty() || !request.counting.empty())
    invalidate_hot_units();
  return completion;
}

Completion UserBuild::run_traced(Command command, const Paths& stale, const std::stop_token& stop) {
  const StaleFiles backdated(stale, folders_);
  command.trace_files = traces_files_;
  Completion done = run_command(command, stop);
  if (!done.files || !done.files->lacked_rights) return done;
  watched_.add_build(*done.files);
  traces_files_ = command.trace_files = false;
  return run_command(command, stop);
}

void UserBuild::take_in_files(std::optional<FileUses> uses, const Paths& stale,
                              const std::vector<CompileReport>& reports) {
  if (!uses) {
    traces_files_ = false;
    watched_.add_untraced_build();
    return;
  }
  for (const fs::path& file : stale) uses->touched.insert(fs::weakly_canonical(file));
  // A server that was running before may have written them, as sccache's does.
  for (const CompileReport& report : reports) {
    for (const fs::path& output : report.outputs)
      uses->written.insert(fs::weakly_canonical(output));
  }
  watched_.add_build(*uses);
  if (std::ranges::none_of(units_, [](const auto& entry) { return entry.second.hot(); })) return;
  const Paths own = {fs::canonical(setting_.scratch).parent_path()};
  for (const fs::path& file : uses->written) {
    if (!is_under(file, own) && FileStatus::of(file).regular) written_by_trials_.insert(file);
  }
}

void UserBuild::take_in_links(const std::vector<CompileReport>& reports) {
  std::vector<const UnitLog*> compiled;
  for (const auto& [key, unit] : units_) {
    for (const UnitLog& log : unit.logs_before_link()) compiled.push_back(&log);
  }
  if (compiled.empty()) return;
  std::vector<UnitLog> linked;
  for (const CompileReport& report : reports) {
    std::ranges::move(read_logs(report.link_log_directory), std::back_inserter(linked));
  }
  if (linked.empty()) {
    throw Error(
        "with -flto the code is optimized in the link, so that must go through truecost-cc too, "
        "with -flto and -fuse-ld=lld. For CMake, set CMAKE_<LANG>_LINKER_LAUNCHER=truecost-cc");
  }
  const LinkLogs link(linked, compiled);
  for (auto& [key, unit] : units_) unit.complete(link);
}

bool UserBuild::watch_what_the_link_inlined() {
  std::set<std::string> inlined;
  for (const auto& [key, unit] : units_) {
    for (const UnitLog& log : unit.logs()) {
      for (const FunctionLog& function : log.functions) {
        inlined.insert(function.inlined.begin(), function.inlined.end());
      }
    }
  }
  bool any = false;
  for (auto& [key, unit] : units_) {
    for (const std::string& symbol : inlined) any |= unit.defines(symbol) && unit.watch(symbol);
  }
  return any;
}

Completion UserBuild::build_ordinarily(const Paths& stale, Seconds time_limit) const {
  Command command{
      .text = setting_.command, .surroundings = setting_.surroundings, .time_limit = time_limit};
  add_our_programs(command.surroundings);
  set_variable(command.surroundings, kJobServedVariable, "1");
  set_variable(command.surroundings, kPlanVariable, setting_.plan_file);
  const StaleFiles backdated(stale, folders_);
  return run_command(command, {});
}

PluginPlan UserBuild::over_model(PluginPlan plan, const CompileKey& compile) const {
  plan.overrides.merge(setting_.model(compile));
  return plan;
}

void UserBuild::invalidate_hot_units() {
  for (auto& [key, unit] : units_) {
    if (unit.hot()) unit.invalidate();
  }
}

void UserBuild::set_milestones(std::string milestones) {
  milestones_ = std::move(milestones);
  invalidate_hot_units();
  // Both are of the code with the earlier ones.
  for (const char* part : {"objects", "certificates"}) fs::remove_all(cache() / part);
}

Plan UserBuild::bind(const Plan& plan) const {
  Plan bound;
  for (const auto& [key, unit] : units_) bound.merge(unit.bind(plan, setting_.fp_as_flags_allow));
  return bound;
}

std::set<std::string> UserBuild::stamps() const {
  std::set<std::string> all;
  for (const auto& [key, unit] : units_) all.insert(unit.stamps().begin(), unit.stamps().end());
  return all;
}

}  // namespace truecost
