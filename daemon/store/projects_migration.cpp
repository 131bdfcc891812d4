#include "daemon/store/projects_migration.h"

#include "daemon/store/rows.h"
#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"
#include "support/printable.h"

namespace truecost {
namespace {

// Two folders are one project where a job replaced the other's plan for a file, as after a move; or
// where one lies in the other and both have plans for one file.
constexpr const char* kEarlierProject = R"sql(
  SELECT old.project FROM overrides AS old JOIN jobs ON jobs.id = old.job
  WHERE old.project != '' AND old.unit != '' AND (
    old.id IN (SELECT override FROM replacements WHERE job = ?1) OR (
      old.unit IN (SELECT unit FROM overrides WHERE job = ?1) AND
      (instr(?2 || '/', directory || '/') = 1 OR instr(directory || '/', ?2 || '/') = 1)))
  LIMIT 1)sql";

void give_to_project(SQLite::Database& database, Job& job) {
  const auto overrides = overrides_where(database, "job = ?", job.id);
  if (overrides.empty()) return;
  Project project = project_at_path(job.directory);
  std::string known = project_with_marks(database, project.marks);
  if (known.empty()) {
    auto earlier = prepare(database, kEarlierProject, job.id, job.directory);
    if (earlier.executeStep()) known = earlier.getColumn(0).getString();
  }
  if (!known.empty()) {
    project.id = known;
    project.landmarks = read_project(database, known, /*with_marks=*/false).landmarks;
  }
  for (const StoredOverride& each : overrides) project.add_file_name(each.unit);
  // A template's override names no file.
  if (job.tune) {
    for (const HotFunction& function : job.tune->functions) project.add_file_name(function.unit);
  }
  job.project = project.label;
  write_job_row(database, job);
  prepare(database, "UPDATE overrides SET project = ? WHERE job = ?",
          enrol_project(database, project), job.id)
      .exec();
}

/// A project whose folder is still there need not go by the names of its files.
void look_at_folders(SQLite::Database& database) {
  auto folders = prepare(database,
                         "SELECT project, directory FROM overrides JOIN jobs ON jobs.id = job "
                         "GROUP BY 1, 2 ORDER BY max(job)");
  std::map<std::string, std::set<std::string>> names;
  for (const Project& project : read_projects(database)) {
    for (const Landmark& landmark : project.landmarks) names[project.id].insert(landmark.path);
  }
  while (folders.executeStep()) {
    const std::string id = folders.getColumn(0).getString();
    const std::filesystem::path folder = folders.getColumn(1).getString();
    if (std::error_code gone; !std::filesystem::is_directory(folder, gone)) continue;
    const std::filesystem::path root = source_tree_of(folder);
    Project project = project_at(root, Locations::from_environment());
    project.id = id;
    project.landmarks = landmarks_under(root, names[id]);
    if (!project.landmarks.empty()) enrol_project(database, project);
  }
}

}  // namespace

void move_into_projects(SQLite::Database& database) {
  for (auto old = prepare(database, "SELECT id, record FROM old_jobs ORDER BY id");
       old.executeStep();) {
    Job job;
    try {
      job = from_json<Job>(old.getColumn(1).getString());
    } catch (const Error&) {
      // One damaged record must not keep the plans from being served.
      job = {
          .state = JobState::kFailed,
          .error = "its record was damaged, and read: " + printable(old.getColumn(1).getString())};
    }
    job.id = old.getColumn(0).getInt64();
    if (job.compiler.empty() && job.tune) job.compiler = job.tune->compiler;
    write_job_row(database, job);
    give_to_project(database, job);
  }
  database.exec("DROP TABLE old_jobs");
  look_at_folders(database);
}

}  // namespace truecost
