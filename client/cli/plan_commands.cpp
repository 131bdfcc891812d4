// export, import, publish, history and rollback.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <iostream>
#include <set>

#include "client/cli/commands.h"
#include "client/cli/report/document.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/wording.h"
#include "client/config/plan_file.h"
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

std::set<std::int64_t> jobs_of_this_project(const StoreReader& store) {
  const fs::path here = this_folder();
  std::set<std::int64_t> ids;
  for (const Job& job : store.jobs()) {
    const fs::path there = job.directory;
    if (std::ranges::mismatch(here, there).in1 == here.end()) ids.insert(job.id);
  }
  return ids;
}

/// "clang" and "22.1.8".
std::pair<std::string, std::string> name_and_version(const std::string& compiler) {
  const std::size_t space = compiler.rfind(' ');
  return {compiler.substr(0, space), compiler.substr(space + 1)};
}

PlanSet plans_to_export(const StoreReader& store, bool all) {
  PlanSet set{.target = chosen_target(), .plugin_version = TRUECOST_VERSION};
  std::vector<ServedOverride> served = store.served_overrides();
  std::set<std::string> targets;
  for (const ServedOverride& each : served) targets.insert(each.target);
  std::erase_if(served, [&](const ServedOverride& each) { return each.target != set.target; });
  const std::set<std::int64_t> own = jobs_of_this_project(store);
  const std::size_t elsewhere = std::erase_if(
      served, [&](const ServedOverride& each) { return !all && !own.contains(each.job); });
  const std::vector<ServedModel> models = store.served_models(set.target);
  if (served.empty() && models.empty()) {
    if (elsewhere == 0 && !targets.empty()) {
      throw Error("nothing was tuned for {}; set TRUECOST_TARGET to one of {}", set.target,
                  fmt::join(targets, ", "));
    }
    throw Error("nothing was tuned for {} {}", set.target,
                elsewhere > 0 ? "in or under this folder; --all takes every project"
                              : "yet; see `truecost tune`");
  }
  if (served.empty() && elsewhere > 0) {
    std::cerr << "Nothing was tuned in or under this folder; --all takes every project.\n";
  }

  set.llvm_version =
      served.empty() ? models.back().llvm_version : llvm_version_of(served.back().compiler);
  std::map<std::pair<std::string, std::string>, Plan> plans;
  std::size_t older = 0;
  for (const ServedOverride& each : served) {
    const auto [compiler, version] = name_and_version(each.compiler);
    if (version == set.llvm_version) {
      plans[{compiler, each.flags}][each] = each.value;
    } else {
      ++older;
    }
  }
  if (older > 0)
    std::cerr << fmt::format("Left out: {} for other versions of LLVM.\n",
                             format_count(older, "override"));
  for (const auto& [way, plan] : plans) set.compiles.push_back({way.first, way.second, plan});
  for (const ServedModel& model : models) {
    if (model.llvm_version == set.llvm_version) {
      for (const auto& [key, value] : model.plan) set.model[key] = value;
    }
  }
  return set;
}

std::string summary(const PlanSet& set) {
  std::size_t overrides = 0;
  for (const CompilePlans& plans : set.compiles) overrides += plans.plan.size();
  return printable(fmt::format("{}{} for {} and LLVM {}", format_count(overrides, "override"),
                               set.model.empty() ? "" : " and the cost model", set.target,
                               set.llvm_version));
}

/// A plan file that a merge has left broken is still one.
bool may_replace(const fs::path& file) {
  if (!fs::exists(file)) return true;
  const std::optional<std::string> text = read_file(file);
  return text && (text->empty() ||
                  (!text->starts_with("SQLite") && text->find("\nplugin = ") != std::string::npos));
}

std::string standing(const Change& change) {
  if (change.rolled_back) return "rolled back";
  if (change.served == 0) return "replaced";
  return change.served == change.models + change.overrides ? "served" : "partly replaced";
}

}  // namespace

int export_plans(const fs::path& file, bool all) {
  const PlanSet set = plans_to_export(current_store(), all);
  const std::string text = plan_file_text(set);
  if (file == "-") {
    std::cout << text;
    return 0;
  }
  if (!may_replace(file))
    throw Error("{} exists, and is no plan file; remove it first", file.string());
  // Objects depend on its date.
  if (read_file(file) != text && !try_to_write(fs::weakly_canonical(fs::absolute(file)), text)) {
    throw Error("cannot write {}: {}", file.string(), std::generic_category().message(errno));
  }
  std::cout << fmt::format("Exported {}.\n", summary(set));
  return 0;
}

int import_plans(const fs::path& file) {
  const PlanSet set = read_plan_file(file);
  if (set.compiles.empty() && set.model.empty())
    throw Error("{} holds no plan or model", file.string());
  const std::int64_t job = DaemonClient::started(Locations::from_environment())
                               .import_plans(set, this_folder(), printable(file.string()));
  std::cout << fmt::format("Imported {}, as job {}.\n", summary(set), job);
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
  PlanSet set = plans_to_export(current_store(), all);
  if (!with_model) set.model.clear();
  if (set.compiles.empty() && set.model.empty())
    throw Error("there is no plan to publish; --model publishes the cost model");
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::int64_t job =
      server->import_plans(set, this_folder(), "the daemon on " + printable(host.data()));
  std::cout << fmt::format("Published {}, as job {} of the server.\n", summary(set), job);
  return 0;
}

int show_history() {
  Table table{"><<<<<<", {"Job", "Started", "Result", "Holds", "State", "Target", "Folder"}};
  if (fs::exists(Locations::from_environment().database())) {
    for (const Change& change : current_store().history()) {
      std::vector<std::string> holds;
      if (change.overrides > 0) holds.push_back(format_count(change.overrides, "override"));
      if (change.models > 0) holds.push_back(format_count(change.models, "model"));
      table.rows.push_back({std::to_string(change.job.id), created(change.job),
                            outcome_in_brief(change.job), fmt::to_string(fmt::join(holds, ", ")),
                            standing(change), change.job.target, change.job.directory});
    }
  }
  std::cout << (table.rows.empty() ? "No plan or model has been served yet.\n" : to_text({table}));
  return 0;
}

int roll_back(std::int64_t job) {
  const std::int64_t undone = DaemonClient::started(Locations::from_environment()).roll_back(job);
  std::cout << fmt::format("Job {} is rolled back, and what it replaced is served again.\n{}",
                           undone, kRebuild);
  return 0;
}

}  // namespace truecost
