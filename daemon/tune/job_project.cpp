#include "daemon/tune/job_project.h"

#include <algorithm>

#include "support/project.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using Units = ServedRevision::Units;

/// A file's name alone would make one project of all that have a main.c.
bool has_plan_for_code(JobContext& job, const Units& units, const Project& project,
                       const Checkout& checkout) {
  return std::ranges::any_of(
      job.store.served().of_project(project.id, job.target()), [&](const StoredOverride& entry) {
        return (!entry.unit.empty() || checkout.has_file_of(project)) &&
               std::ranges::any_of(units, [&](const auto& unit) {
                 return entry.layer == Layer::kFile ? unit.first.is_reached_by(entry)
                                                    : unit.second.has_code_of(entry);
               });
      });
}

/// Its folder here, and its id unless it is new.
std::pair<fs::path, std::string> find_project(JobContext& job, const Units& units,
                                              const Checkout& checkout) {
  const std::vector<fs::path>& folders = checkout.folders();
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (std::string id = job.store.served().project_with(checkout.marks_of(i)); !id.empty())
      return {folders[i], std::move(id)};
  }
  std::string by_names;
  for (const Project& project : job.store.served().projects()) {
    if (const auto copy = checkout.copy_of(project)) return {*copy, project.id};
    if (!checkout.is_named() && project.is_known_by_names() &&
        has_plan_for_code(job, units, project, checkout))
      by_names = project.id;
  }
  const fs::path own = source_tree_of(job.spec.caller.directory);
  if (std::ranges::count(folders, own) > 0) return {own, by_names};
  return {checkout.is_in_repository() ? folders.back() : folders.front(), by_names};
}

/// Those that tell it best from a program that shares its libraries come first.
std::vector<fs::path> telling_sources(const Units& units) {
  std::multimap<int, fs::path> ranked;
  for (const auto& [key, unit] : units) {
    const int rank = unit.defines("main") || unit.defines("_QQmain") ? 0 : unit.hot() ? 1 : 2;
    for (const fs::path& source : unit.report().source_paths) ranked.emplace(rank, source);
  }
  std::vector<fs::path> sources;
  for (const auto& [rank, source] : ranked) sources.push_back(source);
  return sources;
}

}  // namespace

std::map<const CompileUnit*, ServedProject> enrol_projects(JobContext& job, const Units& units) {
  std::map<const CompileUnit*, ServedProject> of_units;
  std::map<fs::path, ServedProject> by_folder;
  for (const auto& [key, unit] : units) {
    if (!unit.hot()) continue;
    const auto [folder, id] =
        find_project(job, units, {unit.folders().first, unit.folders().second, job.locations});
    if (!by_folder.contains(folder)) {
      Project project = project_at(folder, job.locations);
      if (!id.empty()) project.id = id;
      project.landmarks = landmarks_of(folder, telling_sources(units));
      job.record.project =
          by_folder.empty() ? project.label : job.record.project + ", " + project.label;
      const std::string own = job.store.enrol(project);
      by_folder[folder] = {own, folder, job.store.served().of_project(own, job.target())};
    }
    of_units[&unit] = by_folder[folder];
  }
  return of_units;
}

}  // namespace truecost
