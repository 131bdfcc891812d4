// The rows of `jobs` and `projects`, for both sides of the store and for its migrations.
#pragma once

#include <optional>

#include "models/records/job.h"
#include "support/project.h"

namespace SQLite {
class Database;
}

namespace truecost {

/// Gives a job with no id one.
void write_job_row(SQLite::Database& database, Job& job);
/// Throws NotFound, or Error for a damaged one.
Job read_job_row(const SQLite::Database& database, std::int64_t id);

/// Adds its marks to the project that has one of them, or else adds it.
/// Returns that project's id.
std::string enrol_project(SQLite::Database& database, Project project);
/// The id of the project that has the first of the marks; empty if none has any.
std::string project_with_marks(const SQLite::Database& database, const Marks& marks);
Project read_project(const SQLite::Database& database, const std::string& id, bool with_marks);
std::vector<Project> read_projects(const SQLite::Database& database);

}  // namespace truecost
