#include "daemon/store/rows.h"

#include <utility>

#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"

namespace truecost {

// What queries select by has a column, and is left out of the record.
void write_job_row(SQLite::Database& database, Job& job) {
  Job rest = job;
  auto insert =
      prepare(database, R"sql(
    INSERT INTO jobs VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET state = excluded.state, target = excluded.target, compiler = excluded.compiler, record = excluded.record)sql",
              std::exchange(rest.id, 0), static_cast<int>(std::exchange(rest.state, {})),
              std::exchange(rest.created_unix_seconds, 0), std::exchange(rest.directory, {}),
              std::exchange(rest.target, {}), std::exchange(rest.compiler, {}));
  bind_bytes(insert, 7, to_bytes(rest));
  insert.exec();
  if (job.id == 0) job.id = database.getLastInsertRowid();
}

Job read_job_row(const SQLite::Database& database, std::int64_t id) {
  auto row = prepare(
      database, "SELECT record, state, created, directory, target, compiler FROM jobs WHERE id = ?",
      id);
  if (!row.executeStep()) throw NotFound("there is no job {}; see `truecost jobs`", id);
  Job job;
  try {
    job = from_bytes<Job>(row.getColumn(0).getString());
  } catch (const Error& cause) {
    throw Error("the record of job {} is damaged: {}", id, cause.what());
  }
  job.id = id;
  job.state = static_cast<JobState>(row.getColumn(1).getInt());
  job.created_unix_seconds = row.getColumn(2).getInt64();
  job.directory = row.getColumn(3).getString();
  job.target = row.getColumn(4).getString();
  job.compiler = row.getColumn(5).getString();
  return job;
}

std::string enrol_project(SQLite::Database& database, Project project) {
  Marks marks = std::exchange(project.marks, {});
  // First, so that a caller who has chosen the project keeps it.
  marks.insert(marks.begin(), project.id);
  std::string id = project_with_marks(database, marks);
  if (!id.empty()) {
    project.id = id;
    Project known = read_project(database, id, /*with_marks=*/false);
    if (project.is_known_by_names() && !known.is_known_by_names())
      project.landmarks = std::move(known.landmarks);
  }
  auto insert = prepare(
      database,
      "INSERT INTO projects VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
      project.id);
  bind_bytes(insert, 2, to_bytes(project));
  insert.exec();
  for (const std::string& mark : marks)
    prepare(database, "INSERT OR IGNORE INTO marks VALUES (?, ?)", mark, project.id).exec();
  return project.id;
}

std::string project_with_marks(const SQLite::Database& database, const Marks& marks) {
  if (marks.empty()) return "";
  auto query = prepare(database, "SELECT project FROM marks WHERE mark = ?");
  for (const std::string& mark : marks) {
    query.bind(1, mark);
    if (query.executeStep()) return query.getColumn(0).getString();
    query.reset();
  }
  return "";
}

Project read_project(const SQLite::Database& database, const std::string& id, bool with_marks) {
  auto row = prepare(database, "SELECT record FROM projects WHERE id = ?", id);
  row.executeStep();
  auto project = from_bytes<Project>(row.getColumn(0).getString());
  if (!with_marks) return project;
  auto marks = prepare(database, "SELECT mark FROM marks WHERE project = ?", id);
  while (marks.executeStep()) project.marks.push_back(marks.getColumn(0).getString());
  return project;
}

std::vector<Project> read_projects(const SQLite::Database& database) {
  std::vector<Project> all;
  for (auto ids = prepare(database, "SELECT id FROM projects ORDER BY rowid"); ids.executeStep();)
    all.push_back(read_project(database, ids.getColumn(0).getString(), /*with_marks=*/true));
  return all;
}

}  // namespace truecost
