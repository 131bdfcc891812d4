// export, import, publish, history and rollback.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <iostream>
#include <set>

#include "client/cli/commands.h"
#include "client/cli/folder_project.h"
#include "client/cli/report/document.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/wording.h"
#include "client/config/plan_file.h"
#include "client/config/plan_merge.h"
#include "client/connection/daemon_client.h"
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

struct ExportedPlans {
  PlanSet served;
  /// What the same projects have had and no longer do, as `withdrawn`, job by job.
  PlanSet retired;
};

CompilePlans& plans_for(const StoredOverride& entry, std::vector<CompilePlans>& all) {
  const std::string compiler = entry.compiler.substr(0, entry.compiler.rfind(' '));
  const auto found = std::ranges::find_if(all, [&](const CompilePlans& each) {
    return each.compiler == compiler && each.flags == entry.flags && each.project == entry.project;
  });
  return found != all.end()
             ? *found
             : all.emplace_back(CompilePlans{compiler, entry.flags, {}, entry.project});
}

ExportedPlans plans_to_export(const StoreReader& store, bool all) {
  PlanSet set{.target = chosen_target(), .plugin_version = TRUECOST_VERSION};
  std::vector<StoredOverride> overrides = store.overrides();
  std::set<std::string> targets;
  for (const StoredOverride& each : overrides) {
    if (each.served) targets.insert(each.target);
  }
  const std::set<std::string> own = projects_in_folder(store);
  std::erase_if(overrides, [&](const StoredOverride& each) {
    return each.target != set.target || (!all && !own.contains(each.project));
  });
  const std::vector<ServedModel> models = store.served_models(set.target);
  const bool elsewhere = targets.contains(set.target);
  if (overrides.empty() && models.empty()) {
    if (!elsewhere && !targets.empty()) {
      throw Error("nothing was tuned for {}; set TRUECOST_TARGET to one of {}", set.target,
                  fmt::join(targets, ", "));
    }
    throw Error("nothing was tuned for {} {}", set.target,
                elsewhere ? "in or under this folder; --all takes every project"
                          : "yet; see `truecost tune`");
  }
  if (overrides.empty() && elsewhere)
    std::cerr << "Nothing was tuned in or under this folder; --all takes every project.\n";

  const auto latest = std::ranges::max_element(
      overrides, {}, [](const StoredOverride& each) { return std::pair(each.served, each.job); });
  set.llvm_version = overrides.empty() || (!latest->served && !models.empty())
                         ? models.back().llvm_version
                         : llvm_version_of(latest->compiler);
  ExportedPlans selection{set, set};
  std::size_t older = 0;
  std::map<std::int64_t, std::vector<CompilePlans>> by_job;
  for (const StoredOverride& each : overrides) {
    if (llvm_version_of(each.compiler) != set.llvm_version) {
      older += each.served ? 1 : 0;
    } else if (each.served) {
      plans_for(each, selection.served.compiles).plan[each] = each.value;
    } else {
      plans_for(each, by_job[each.job]).withdrawn[each] = each.value;
    }
  }
  for (auto& [job, plans] : by_job)
    std::ranges::move(plans, std::back_inserter(selection.retired.compiles));
  if (older > 0)
    std::cerr << fmt::format("Left out: {} for other versions of LLVM.\n",
                             format_count(older, "override"));
  for (const ServedModel& model : models) {
    if (model.llvm_version == set.llvm_version)
      selection.served.model.insert(model.plan.begin(), model.plan.end());
  }
  for (const Revision& revision : store.history()) {
    if (revision.rollback > 0 && revision.models > 0)
      selection.retired.model.merge(store.model_of(revision.job.id));
  }
  for (Project& project : store.projects()) {
    if (std::ranges::count(overrides, project.id, &StoredOverride::project) > 0)
      selection.served.projects.push_back(std::move(project));
  }
  return selection;
}

/// A file does not tell projects apart, so where two have plans for the same code it takes the
/// later.
MergedPlans as_one_file(const PlanSet& set) {
  PlanSet part = set;
  part.compiles.clear();
  MergedPlans all{part};
  for (const CompilePlans& plans : set.compiles) {
    part.compiles = {plans};
    MergedPlans next = merge_plans(all.plans, part, {});
    all.plans = std::move(next.plans);
    std::ranges::move(next.dropped, std::back_inserter(all.dropped));
  }
  return all;
}

void list(std::string_view title, const std::vector<std::string>& lines) {
  if (!lines.empty())
    std::cerr << printable(fmt::format("{}\n  {}\n", title, fmt::join(lines, "\n  ")));
}

std::string summary(const PlanSet& set) {
  std::size_t overrides = 0;
  for (const CompilePlans& plans : set.compiles) overrides += plans.plan.size();
  return printable(fmt::format("{}{} for {} and LLVM {}", format_count(overrides, "override"),
                               set.model.empty() ? "" : " and the cost model", set.target,
                               set.llvm_version));
}

/// Nothing for one that is missing or empty.
std::optional<PlanSet> plans_in(const fs::path& file, const std::string& target) {
  if (!fs::exists(file) || (fs::is_regular_file(file) && fs::is_empty(file))) return std::nullopt;
  PlanSet set;
  try {
    set = read_plan_file(file);
  } catch (const Error& mistake) {
    throw Error("{} exists, and is no plan file that can be added to; mend or remove it first\n{}",
                file.string(), mistake.what());
  }
  if (set.target != target)
    throw Error("{} holds plans for {}; name another file for {}", file.string(), set.target,
                target);
  return set;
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
  const auto [served, retired] = plans_to_export(current_store(), all);
  MergedPlans merged = as_one_file(served);
  list("Left out, since several projects have a plan for it:", std::exchange(merged.dropped, {}));
  merged.kept = 0;
  if (const auto earlier = file == "-" ? std::nullopt : plans_in(file, served.target)) {
    merged = merge_plans(*earlier, merged.plans, retired);
  } else if (served.compiles.empty() && served.model.empty()) {
    throw Error("nothing was tuned for {} that is still served; see `truecost history`",
                served.target);
  }
  const std::string text = plan_file_text(merged.plans);
  if (file == "-") {
    std::cout << text;
    return 0;
  }
  // Objects depend on its date.
  if (read_file(file) != text && !try_to_write(fs::weakly_canonical(fs::absolute(file)), text)) {
    throw Error("cannot write {}: {}", file.string(), std::generic_category().message(errno));
  }
  std::cout << fmt::format("Exported {}.\n", summary(served));
  if (merged.kept > 0)
    std::cout << fmt::format("The file keeps its {}.\n", format_count(merged.kept, "other table"));
  list("No longer in the file:", merged.dropped);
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
  auto [set, retired] = plans_to_export(current_store(), all);
  std::ranges::move(retired.compiles, std::back_inserter(set.compiles));
  std::ranges::for_each(set.projects, drop_path_marks);
  if (!with_model) set.model.clear();
  if (set.compiles.empty() && set.model.empty())
    throw Error("there is no plan to publish; --model publishes the cost model");
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  const auto [job, replaced] =
      server->import_plans(set, this_folder(), "the daemon on " + printable(host.data()));
  std::cout << fmt::format("Published {}, as job {} of the server.\n{}", summary(set), job,
                           replaced_note(replaced));
  return 0;
}

int show_history() {
  Table table{"><<<<<<<",
              {"Job", "Started", "Project", "Result", "Holds", "State", "Target", "Folder"}};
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
                            standing(revision), job.target, job.directory});
    }
  }
  std::cout << (table.rows.empty() ? "No plan or model has been served yet.\n" : to_text({table}));
  return 0;
}

int roll_back(std::int64_t job, bool undo) {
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
