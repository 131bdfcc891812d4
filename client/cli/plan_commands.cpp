// export, import, publish, history and rollback.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <thread>

#include "client/cli/commands.h"
#include "client/cli/committed_plan.h"
#include "client/cli/exported_plans.h"
#include "client/cli/folder_project.h"
#include "client/cli/report/document.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/wording.h"
#include "client/config/plan_file.h"
#include "client/config/plan_merge.h"
#include "client/connection/daemon_client.h"
#include "client/connection/relay_files.h"
#include "daemon/store/store_reader.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRebuild =
    "The next build picks that up; `truecost status` names any objects that it would not.\n";

StoreReader current_store() { return StoreReader(Locations::from_environment().database()); }

std::string this_folder() { return printable(fs::current_path().string()); }

ExportedPlans plans_to_export(bool all) {
  const StoreReader store = current_store();
  const std::string target = chosen_target();
  ExportedPlans plans = stored_plans(store, target, "", all);
  std::set<std::string> targets;
  for (const StoredOverride& each : store.overrides()) {
    if (each.served) targets.insert(each.target);
  }
  const bool elsewhere = targets.contains(target);
  if (plans.served.llvm_version.empty()) {
    if (!elsewhere && !targets.empty()) {
      throw Error("nothing was tuned for {}; set TRUECOST_TARGET to one of {}", target,
                  fmt::join(targets, ", "));
    }
    throw Error("nothing was tuned for {} {}", target,
                elsewhere ? "in or under this folder; --all takes every project"
                          : "yet; see `truecost tune`");
  }
  if (plans.served.projects.empty() && elsewhere)
    std::cerr << "Nothing was tuned in or under this folder; --all takes every project.\n";
  if (plans.older > 0)
    std::cerr << fmt::format("Left out: {} for other versions of LLVM.\n",
                             format_count(plans.older, "override"));
  return plans;
}

std::string summary(const PlanSet& set) {
  std::size_t overrides = 0;
  for (const CompilePlans& plans : set.compiles) overrides += plans.plan.size();
  return printable(fmt::format("{}{} for {} and LLVM {}", format_count(overrides, "override"),
                               set.model.empty() ? "" : " and the cost model", set.target,
                               set.llvm_version));
}

std::string standing(const Revision& revision) {
  if (revision.rollback > 0) return "rolled back";
  if (revision.served == revision.models + revision.overrides) return "served";
  return revision.served == 0 ? "replaced" : "partly replaced";
}

/// That stands, or that was rolled back last. Models belong to every folder.
std::int64_t latest_revision(bool rolled_back) {
  std::vector<Revision> all;
  std::set<std::string> own;
  if (fs::exists(Locations::from_environment().database())) {
    const StoreReader store = current_store();
    all = store.history();
    own = projects_in_folder(store);
    if (own.empty() && store.projects().size() == 1) own = {store.projects().front().id};
  }
  std::erase_if(all, [&](const Revision& revision) {
    const bool is_foreign =
        !own.empty() && revision.models == 0 &&
        std::ranges::find_first_of(revision.projects, own) == revision.projects.end();
    return is_foreign || (revision.rollback > 0) != rolled_back;
  });
  if (all.empty())
    throw Error("there is {} here; see `truecost history`",
                rolled_back ? "no rollback to undo" : "no plan or model to roll back");
  const Revision& latest = *std::ranges::max_element(
      all, {}, [](const Revision& each) { return std::pair(each.rollback, each.job.id); });
  if (own.empty() && latest.models == 0)
    throw Error("this folder is in no project; name a job from `truecost history`");
  return latest.job.id;
}

std::string replaced_note(std::size_t count) {
  if (count == 0) return "";
  return fmt::format("That replaces or withdraws {}, which a rollback brings back.\n",
                     format_count(count, "override"));
}

}  // namespace

int export_plans(const fs::path& file, bool all) {
  const auto [served, retired, older] = plans_to_export(all);
  MergedPlans merged = as_one_file(served);
  list_lines("Left out, since several projects have a plan for it:",
             std::exchange(merged.dropped, {}));
  merged.kept = 0;
  if (const auto earlier = file == "-" ? std::nullopt : plans_in(file)) {
    require_target(*earlier, file, served.target);
    merged = merge_plans(*earlier, merged.plans, retired);
  } else if (served.compiles.empty() && served.model.empty()) {
    throw Error("nothing was tuned for {} that is still served; see `truecost history`",
                served.target);
  }
  if (file == "-") {
    std::cout << plan_file_text(merged.plans);
    return 0;
  }
  write_plan_file(file, merged.plans);
  std::cout << fmt::format("Exported {}.\n", summary(served));
  if (merged.kept > 0)
    std::cout << fmt::format("The file keeps its {}.\n", format_count(merged.kept, "other table"));
  list_lines("No longer in the file:", merged.dropped);
  return 0;
}

int import_plans(const fs::path& file) {
  PlanSet set = read_plan_file(file);
  if (set.compiles.empty() && set.model.empty())
    throw Error("{} holds no plan or model", file.string());
  if (!set.compiles.empty()) set.projects = {project_for_import(set)};
  for (CompilePlans& plans : set.compiles) plans.project = set.projects.front().id;
  const auto [job, replaced] = DaemonClient::started(Locations::from_environment())
                                   .import_plans(set, this_folder(), printable(file.string()));
  std::cout << fmt::format(
      "Imported {}, as job {}{}.\n{}", summary(set), job,
      set.projects.empty() ? "" : " of the project " + set.projects.front().label,
      replaced_note(replaced));
  std::cout << (set.target == chosen_target()
                    ? kRebuild
                    : printable(fmt::format(
                          "That is not this machine's CPU, so builds need TRUECOST_TARGET={}.\n",
                          set.target)));
  return 0;
}

int publish_plans(bool all, bool with_model) {
  const std::optional<DaemonClient> server = DaemonClient::shared();
  if (!server) throw Error("set TRUECOST_SERVER to the HOST:PORT of the daemon to publish to");
  auto [set, retired, older] = plans_to_export(all);
  std::ranges::move(retired.compiles, std::back_inserter(set.compiles));
  std::ranges::for_each(set.projects, drop_path_marks);
  if (!with_model) set.model.clear();
  if (set.compiles.empty() && set.model.empty())
    throw Error("there is no plan to publish; --model publishes the cost model");
  const auto [job, replaced] =
      server->import_plans(set, this_folder(), "the daemon on " + printable(host_name()));
  // So that no build that starts after this command goes by what its relay last heard.
  std::this_thread::sleep_for(RelayFiles::kLease);
  std::cout << fmt::format("Published {}, as job {} of the server.\n{}", summary(set), job,
                           replaced_note(replaced));
  return 0;
}

int show_history() {
  Table table{"><<<<<<", {"Job", "Started", "Project", "Result", "Holds", "State", "Target"}};
  if (fs::exists(Locations::from_environment().database())) {
    for (const Revision& revision : current_store().history()) {
      std::vector<std::string> holds;
      if (revision.overrides > 0) holds.push_back(format_count(revision.overrides, "override"));
      if (revision.models > 0) holds.push_back(format_count(revision.models, "model"));
      if (holds.empty())
        holds.push_back("withdrawal of " + format_count(revision.replaced, "override"));
      const Job& job = revision.job;
      table.rows.push_back({std::to_string(job.id), created(job), job.project,
                            outcome_in_brief(job), fmt::to_string(fmt::join(holds, ", ")),
                            standing(revision), job.target});
    }
  }
  std::cout << (table.rows.empty() ? "No plan or model has been served yet.\n" : to_text({table}));
  return 0;
}

int roll_back(std::int64_t job, bool undo) {
  if (const std::optional<CommittedPlan> plan = CommittedPlan::find(); plan && job == 0) {
    throw Error(
        "builds here take their plan from {}; take an earlier version of that from version control",
        plan->name());
  }
  if (job == 0) job = latest_revision(undo);
  job = DaemonClient::started(Locations::from_environment()).roll_back(job, undo);
  std::cout << (undo ? fmt::format("Job {} is served again.\n", job)
                     : fmt::format("Job {0} is rolled back, and what it replaced is served again. "
                                   "`truecost rollback --undo {0}` undoes that.\n",
                                   job))
            << kRebuild;
  return 0;
}

}  // namespace truecost
