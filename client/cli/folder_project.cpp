#include "client/cli/folder_project.h"

#include <algorithm>

#include "support/printable.h"

namespace truecost {
namespace {

std::string project_of(const StoreReader& store, const Checkout& checkout) {
  if (std::string id = store.project_with(checkout.marks()); !id.empty()) return id;
  for (const Project& project : store.projects()) {
    if (checkout.is_copy_of(project)) return project.id;
  }
  return "";
}

/// Beside each file that has one of the names, all of its kind, that one first.
std::vector<std::filesystem::path> sources_around(const std::set<std::string>& names) {
  namespace fs = std::filesystem;
  constexpr int kMostEntries = 100'000;
  std::set<fs::path> named;
  fs::recursive_directory_iterator entry(fs::current_path(),
                                         fs::directory_options::skip_permission_denied);
  for (int seen = 0; entry != fs::recursive_directory_iterator() && seen < kMostEntries;
       ++entry, ++seen) {
    if (entry->path().filename().native().starts_with('.')) entry.disable_recursion_pending();
    if (names.contains(entry->path().filename())) named.insert(entry->path());
  }
  std::set<fs::path> beside;
  for (const fs::path& file : named) {
    for (const fs::directory_entry& other : fs::directory_iterator(file.parent_path())) {
      if (other.path().extension() == file.extension()) beside.insert(other.path());
    }
  }
  std::vector<fs::path> all(named.begin(), named.end());
  all.insert(all.end(), beside.begin(), beside.end());
  return all;
}

}  // namespace

Checkout this_checkout() {
  return {{std::filesystem::current_path()}, Locations::from_environment()};
}

std::set<std::string> projects_in_folder(const StoreReader& store,
                                         const std::vector<StoredOverride>& overrides) {
  const Checkout checkout = this_checkout();
  std::set<std::string> ids = {project_of(store, checkout)};
  if (ids.contains("")) {
    for (const Project& project : store.projects()) {
      if (checkout.has_file_of(project)) ids.insert(project.id);
    }
  }
  const std::vector<std::int64_t> jobs =
      store.job_ids({.project = printable(std::filesystem::current_path().string())});
  for (const StoredOverride& each : overrides) {
    if (std::ranges::binary_search(jobs, each.job)) ids.insert(each.project);
  }
  return ids;
}

Project project_for_import(const PlanSet& plans) {
  const Locations locations = Locations::from_environment();
  Project project = project_at(std::filesystem::current_path(), locations);
  if (std::error_code missing;
      std::filesystem::file_size(locations.database(), missing) > 0 && !missing) {
    const StoreReader store(locations.database());
    const std::string id = project_of(store, this_checkout());
    for (Project& known : store.projects()) {
      if (known.id != id) continue;
      project.id = id;
      if (!known.is_known_by_names()) project.landmarks = std::move(known.landmarks);
    }
  }
  std::set<std::string> names;
  for (const CompilePlans& compile : plans.compiles) {
    for (const auto& [key, value] : compile.plan) names.insert(key.unit);
  }
  if (project.landmarks.empty())
    project.landmarks = landmarks_of(std::filesystem::current_path(), sources_around(names));
  // The sources are elsewhere, as on a server.
  if (project.landmarks.empty())
    std::ranges::for_each(names, [&](const std::string& name) { project.add_file_name(name); });
  return project;
}

}  // namespace truecost
