#include "client/cli/committed_plan.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <iostream>

#include "client/cli/exported_plans.h"
#include "client/cli/folder_project.h"
#include "client/cli/plan_faults.h"
#include "client/cli/report/document.h"
#include "client/cli/report/wording.h"
#include "client/config/config_file.h"
#include "client/config/plan_file.h"
#include "client/config/project_config.h"
#include "daemon/store/plan_stamps.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

std::string entries_text(PlanSet set) {
  set.model.clear();
  set.workloads.clear();
  set.plugin_version.clear();
  return plan_file_text(set);
}

/// The latest confirmed gain of the job's workload takes the place of any earlier one.
void record_workload(const Job& job, PlanSet& set) {
  const TuneResult& result = *job.tune;
  TunedWorkload own{.start = job.workload.server ? job.workload.server->start : "",
                    .metric = result.metric};
  for (const RunCommand& run : job.workload.timed_runs()) own.runs.push_back(run.command);
  const auto earlier = std::ranges::find_if(set.workloads, [&](const TunedWorkload& each) {
    return each.start == own.start && each.runs == own.runs;
  });
  const bool was_cut = result.served && result.served->withdrawn > 0;
  const bool still_holds = result.served && !was_cut && result.served->speedup.low > 1;
  const Speedup gain = result.accepted || !still_holds ? result.speedup : result.served->speedup;
  own.speedup = gain.value;
  own.low = gain.low;
  own.high = gain.high;
  if (earlier == set.workloads.end()) {
    if (result.accepted || still_holds) set.workloads.push_back(std::move(own));
  } else if (result.accepted) {
    *earlier = std::move(own);
  } else if (was_cut) {
    set.workloads.erase(earlier);
  }
}

bool has_older_entries(const PlanSet& set, const Job& job) {
  // An entry for other flags may look like one of the job's own.
  Plan unmatched = job.tune->plan;
  return !std::ranges::all_of(set.compiles, [&](const CompilePlans& plans) {
    return std::ranges::all_of(plans.plan,
                               [&](const auto& entry) { return unmatched.erase(entry.first) > 0; });
  });
}

}  // namespace

std::optional<CommittedPlan> CommittedPlan::find() {
  for (const fs::path& config : configs_around(source_tree_of(fs::current_path()))) {
    if (read_file(config).value_or("").find("plan") == std::string::npos) continue;
    if (fs::path file = plan_named_in(config); !file.empty())
      return CommittedPlan(config, std::move(file));
  }
  return std::nullopt;
}

std::string CommittedPlan::name() const { return printable(fs::proximate(file_).string()); }

void CommittedPlan::hand_to(const DaemonClient& daemon, const JobSpec& spec) const {
  std::optional<PlanSet> set = plans_in(file_);
  if (!set) return;
  if (!spec.slurm) require_target(*set, name(), host_target());
  const PlanSet stored = stored_plans(StoreReader(Locations::from_environment().database()),
                                      set->target, set->llvm_version, /*all=*/false)
                             .served;
  // One that was calibrated here is the newer.
  if (!stored.model.empty()) set->model.clear();
  if (set->model.empty() && entries_text(*set) == entries_text(stored)) return;
  const Project project = project_for_import(*set);
  for (CompilePlans& plans : set->compiles) plans.project = project.id;
  set->projects = stored.projects;
  set->projects.insert(set->projects.begin(), project);
  for (CompilePlans plans : stored.compiles) {
    plans.withdrawn = std::exchange(plans.plan, {});
    set->compiles.push_back(std::move(plans));
  }
  static_cast<void>(daemon.import_plans(*set, printable(fs::current_path().string()), name()));
}

bool CommittedPlan::is_gates_build(const std::string& command) const {
  const std::vector<ConfigEntry> entries = read_config(config_);
  const auto build = std::ranges::find(entries, "--build", &ConfigEntry::option);
  return build != entries.end() && build->values == std::vector{command};
}

bool CommittedPlan::changed_since(const Job& job) const {
  struct stat status{};
  return ::stat(file_.c_str(), &status) == 0 && status.st_ctim.tv_sec > job.created_unix_seconds;
}

void CommittedPlan::take_result(const Job& job, const JobSpec* spec) const {
  if (job.directory != printable(fs::current_path().string())) return;
  const auto [served, retired, older] =
      stored_plans(StoreReader(Locations::from_environment().database()), job.target,
                   llvm_version_of(compiler_of(job)), /*all=*/false);
  MergedPlans merged = as_one_file(served);
  const std::optional<PlanSet> earlier = plans_in(file_);
  if (earlier) {
    require_target(*earlier, name(), job.target);
    merged = merge_plans(*earlier, merged.plans, retired);
  }
  PlanSet& set = merged.plans;
  record_workload(job, set);
  if (!set.has_entries()) set.workloads.clear();
  if (changed_since(job) && read_file(file_) != plan_file_text(set)) {
    std::cerr << fmt::format(
        "{0} has changed since the job began, and is left as it is; `truecost export {0}` adds "
        "this plan to it.\n",
        name());
    return;
  }
  bool changed = write_plan_file(file_, set);
  // Objects could not depend on a file that did not exist.
  if (!earlier) PlanStamps::touch(config_);

  if (spec != nullptr && has_older_entries(set, job)) {
    std::cerr << "Building once more, to see which of the plan's older entries still apply.\n";
    std::vector<PlanFault> faults =
        find_plan_faults(set, file_, spec->workload.build, spec->caller);
    if (!is_gates_build(spec->workload.build))
      std::erase_if(faults, std::not_fn(&PlanFault::is_certain));
    drop_entries(faults, set);
    changed |= write_plan_file(file_, set);
    if (!faults.empty())
      std::cerr << to_text({Heading{"No longer in the plan"}, fault_table(faults)});
  }
  std::cerr << '\n'
            << (changed ? fmt::format("Wrote {}; commit it.\n", name())
                        : fmt::format("{} stays as it is.\n", name()));
}

}  // namespace truecost
