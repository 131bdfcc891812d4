#include "client/cli/folder_project.h"

#include <algorithm>

#include "support/printable.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

Checkout this_checkout() {
  return {fs::current_path(), fs::current_path(), Locations::from_environment()};
}

/// Its folder and its id; empty if this folder is in none.
std::pair<fs::path, std::string> project_here(const StoreReader& store) {
  const Checkout checkout = this_checkout();
  for (std::size_t i = 0; i < checkout.folders().size(); ++i) {
    if (std::string id = store.project_with(checkout.marks_of(i)); !id.empty())
      return {checkout.folders()[i], std::move(id)};
  }
  for (const Project& project : store.projects()) {
    if (const auto copy = checkout.copy_of(project)) return {*copy, project.id};
  }
  return {};
}

}  // namespace

std::set<std::string> projects_in_folder(const StoreReader& store) {
  std::set<std::string> ids = {project_here(store).second};
  if (ids.erase("") > 0) {
    const Checkout checkout = this_checkout();
    for (const Project& project : store.projects()) {
      if (checkout.has_file_of(project)) ids.insert(project.id);
    }
  }
  const std::vector<std::int64_t> jobs =
      store.job_ids({.project = printable(fs::current_path().string())});
  for (const Revision& revision : store.history()) {
    if (std::ranges::binary_search(jobs, revision.job.id))
      ids.insert(revision.projects.begin(), revision.projects.end());
  }
  return ids;
}

Project project_for_import(const PlanSet& plans) {
  const Locations locations = Locations::from_environment();
  std::error_code missing;
  const bool has_store = fs::file_size(locations.database(), missing) > 0 && !missing;
  auto [folder, id] = has_store ? project_here(StoreReader(locations.database()))
                                : std::pair<fs::path, std::string>();
  if (id.empty()) folder = source_tree_of(fs::current_path());
  Project project = project_at(folder, locations);
  if (!id.empty()) project.id = id;
  std::set<std::string> names;
  for (const CompilePlans& compile : plans.compiles) {
    for (const auto& [key, value] : compile.plan) names.insert(key.unit);
  }
  project.landmarks = landmarks_under(folder, names);
  // The sources are elsewhere, as on a server.
  if (project.landmarks.empty())
    std::ranges::for_each(names, [&](const std::string& name) { project.add_file_name(name); });
  return project;
}

}  // namespace truecost
