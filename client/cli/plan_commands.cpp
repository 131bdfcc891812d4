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
  /// What the same projects have had, and no longer do.
  PlanSet retired;
};

void add_to(PlanSet& set, const StoredOverride& entry) {
  const std::string compiler = entry.compiler.substr(0, entry.compiler.rfind(' '));
  auto plans = std::ranges::find_if(set.compiles, [&](const CompilePlans& each) {
    return each.compiler == compiler && each.flags == entry.flags && each.project == entry.project;
  });
  if (plans == set.compiles.end())
    plans = set.compiles.insert(plans, {compiler, entry.flags, {}, entry.project});
  plans->plan[entry] = entry.value;
}

ExportedPlans plans_to_export(const StoreReader& store, bool all) {
  PlanSet set{.target = chosen_target(), .plugin_version = TRUECOST_VERSION};
  std::vector<StoredOverride> overrides = store.overrides();
  std::set<std::string> targets;
  for (const StoredOverride& each : overrides) {
    if (each.served) targets.insert(each.target);
  }
  const std::set<std::string> own = projects_in_folder(store, overrides);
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
  for (const StoredOverride& each : overrides) {
    if (llvm_version_of(each.compiler) == set.llvm_version) {
      add_to(each.served ? selection.served : selection.retired, each);
    } else if (each.served) {
      ++older;
    }
  }
  if (older > 0)
    std::cerr << fmt::format("Left out: {} for other versions of LLVM.\n",
                             format_count(older, "override"));
  for (const ServedModel& model : models) {
    if (model.llvm_version == set.llvm_version)
      selection.served.model.insert(model.plan.begin(), model.plan.end());
  }
  for (const Revision& revision : store.history()) {
    if (revision.rolled_back && revision.models > 0)
      selection.retired.model.merge(store.model_of(revision.job.id));
  }
  for (Project& project : store.projects()) {
    if (std::ranges::count(selection.served.compiles, project.id, &CompilePlans::project) > 0)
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
  if (revision.rolled_back) return "rolled back";
  if (revision.served == revision.models + revision.overrides) return "served";
  return revision.served == 0 ? "replaced" : "partly replaced";
}

std::string replaced_note(std::size_t count) {
  return count == 0 ? ""
                    : fmt::format(
                          "That takes the place of {} for the same code, which `truecost rollback` "
                          "brings back.\n",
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
  PlanSet set = plans_to_export(current_store(), all).served;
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
  job = DaemonClient::started(Locations::from_environment())
            .roll_back(job, undo, this_checkout().marks());
  std::cout << (undo ? fmt::format("Job {} is served again.\n", job)
                     : fmt::format("Job {0} is rolled back, and what it replaced is served again. "
                                   "`truecost rollback --undo {0}` undoes that.\n",
                                   job))
            << kRebuild;
  return 0;
}

}  // namespace truecost
