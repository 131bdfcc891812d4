#include "client/cli/exported_plans.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "client/cli/folder_project.h"
#include "client/config/plan_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

CompilePlans& plans_for(const StoredOverride& entry, std::vector<CompilePlans>& all) {
  const std::string compiler = entry.compiler.substr(0, entry.compiler.rfind(' '));
  const auto found = std::ranges::find_if(all, [&](const CompilePlans& each) {
    return each.compiler == compiler && each.flags == entry.flags && each.project == entry.project;
  });
  return found != all.end()
             ? *found
             : all.emplace_back(CompilePlans{compiler, entry.flags, {}, entry.project});
}

std::string latest_version(const std::vector<StoredOverride>& overrides,
                           const std::vector<ServedModel>& models) {
  const auto latest = std::ranges::max_element(
      overrides, {}, [](const StoredOverride& each) { return std::pair(each.served, each.job); });
  if (!overrides.empty() && (latest->served || models.empty()))
    return llvm_version_of(latest->compiler);
  return models.empty() ? "" : models.back().llvm_version;
}

}  // namespace

ExportedPlans stored_plans(const StoreReader& store, const std::string& target,
                           const std::string& llvm_version, bool all) {
  std::vector<StoredOverride> overrides = store.overrides();
  const std::set<std::string> own = projects_in_folder(store);
  std::erase_if(overrides, [&](const StoredOverride& each) {
    return each.target != target || (!all && !own.contains(each.project));
  });
  const std::vector<ServedModel> models = store.served_models(target);
  const PlanSet set{
      .target = target,
      .llvm_version = llvm_version.empty() ? latest_version(overrides, models) : llvm_version,
      .plugin_version = TRUECOST_VERSION};
  ExportedPlans selection{set, set};
  std::map<std::int64_t, std::vector<CompilePlans>> by_job;
  for (const StoredOverride& each : overrides) {
    if (llvm_version_of(each.compiler) != set.llvm_version) {
      selection.older += each.served ? 1 : 0;
    } else if (each.served) {
      plans_for(each, selection.served.compiles).plan[each] = each.value;
    } else {
      plans_for(each, by_job[each.job]).withdrawn[each] = each.value;
    }
  }
  for (auto& [job, plans] : by_job)
    std::ranges::move(plans, std::back_inserter(selection.retired.compiles));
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

std::optional<PlanSet> plans_in(const fs::path& file) {
  if (!fs::exists(file) || (fs::is_regular_file(file) && fs::is_empty(file))) return std::nullopt;
  try {
    return read_plan_file(file);
  } catch (const Error& mistake) {
    throw Error("{} exists, and is no plan file that can be added to; mend or remove it first\n{}",
                file.string(), mistake.what());
  }
}

void require_target(const PlanSet& set, const fs::path& file, const std::string& target) {
  if (set.target == target || !set.has_entries()) return;
  throw Error("{} holds plans for {}, and not for {}; use such a machine, or name another file",
              file.string(), set.target, target);
}

bool write_plan_file(const fs::path& file, const PlanSet& set) {
  const std::string text = plan_file_text(set);
  if (read_file(file) == text) return false;
  if (try_to_write(fs::weakly_canonical(fs::absolute(file)), text)) return true;
  throw Error("cannot write {}: {}", file.string(), std::generic_category().message(errno));
}

void list_lines(std::string_view title, const std::vector<std::string>& lines) {
  if (!lines.empty())
    std::cerr << printable(fmt::format("{}\n  {}\n", title, fmt::join(lines, "\n  ")));
}

}  // namespace truecost
