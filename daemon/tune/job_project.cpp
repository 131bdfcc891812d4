#include "daemon/tune/job_project.h"

#include <algorithm>

#include "support/project.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// A file's name alone would make one project of all that have a main.c.
bool has_plan_for_code(JobContext& job, UserBuild& build, const Project& project,
                       const Checkout& checkout) {
  return std::ranges::any_of(
      job.store.served().of_project(project.id, job.target()), [&](const StoredOverride& entry) {
        return (!entry.unit.empty() || checkout.has_file_of(project)) &&
               std::ranges::any_of(build.units(), [&](const auto& unit) {
                 return entry.layer == Layer::kFile ? unit.first.is_reached_by(entry)
                                                    : unit.second.has_code_of(entry);
               });
      });
}

std::string known_project(JobContext& job, UserBuild& build, const Checkout& checkout) {
  if (std::string id = job.store.served().project_with(checkout.marks());
      !id.empty() || checkout.is_named())
    return id;
  std::string by_names;
  for (const Project& project : job.store.served().projects()) {
    if (checkout.is_copy_of(project)) return project.id;
    if (project.is_known_by_names() && has_plan_for_code(job, build, project, checkout))
      by_names = project.id;
  }
  return by_names;
}

/// The job's own, unless that is a build folder apart from the sources. Then it is the deepest that
/// holds all hot sources, so that another build folder is of the same project.
fs::path source_folder(const fs::path& own, const std::vector<fs::path>& hot_sources) {
  if (!is_configured_for_build(own) || is_under(hot_sources.front(), {own})) return own;
  fs::path folder = hot_sources.front().parent_path();
  for (const fs::path& source : hot_sources) {
    fs::path wider = folder;
    while (!is_under(source, {wider})) wider = wider.parent_path();
    // A library elsewhere on the machine must not make a project of all that lies between.
    if (!is_under(own, {wider}) || wider == own.parent_path()) folder = wider;
  }
  return folder;
}

/// Those that tell it best from a program that shares its libraries come first.
std::vector<fs::path> telling_sources(UserBuild& build, const std::vector<fs::path>& hot_sources) {
  std::vector<fs::path> mains;
  std::vector<fs::path> others = hot_sources;
  for (const auto& [key, unit] : build.units()) {
    std::ranges::copy(
        unit.report().source_paths,
        std::back_inserter(unit.defines("main") || unit.defines("_QQmain") ? mains : others));
  }
  std::ranges::move(others, std::back_inserter(mains));
  return mains;
}

}  // namespace

std::string enrol_job(JobContext& job, UserBuild& build, const std::vector<Region>& regions) {
  std::vector<fs::path> hot_sources;
  std::set<std::vector<fs::path>> hot_places;
  for (const Region& region : regions) {
    for (const CompileUnit* copy : region.copies) {
      std::ranges::copy(copy->report().source_paths, std::back_inserter(hot_sources));
      hot_places.insert(copy->folders());
    }
  }
  const fs::path own = fs::canonical(job.spec.caller.directory);
  const fs::path root = source_folder(own, hot_sources);
  Project project = project_at(root, job.locations);
  const Checkout hottest(regions.front().copies.front()->folders(), job.locations);
  if (std::string id = known_project(job, build, hottest); !id.empty()) project.id = std::move(id);
  project.landmarks = landmarks_of(root, telling_sources(build, hot_sources));
  const auto add_folder = [&](const fs::path& folder) {
    std::ranges::move(project_at(folder, job.locations).marks, std::back_inserter(project.marks));
  };
  if (root != own) add_folder(own);
  for (const std::vector<fs::path>& folders : hot_places) {
    const Marks marks = Checkout(folders, job.locations).marks();
    // Such as a library with a repository of its own, that the build makes in its own folder.
    if (std::ranges::find_first_of(marks, project.marks) == marks.end())
      add_folder(folders.front());
  }
  job.record.project = project.label;
  return job.store.enrol(project);
}

}  // namespace truecost
