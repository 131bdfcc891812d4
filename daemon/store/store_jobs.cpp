// The store's jobs: their records, what they need to be resumed, and their pruning.
#include <SQLiteCpp/Transaction.h>

#include "daemon/store/quoted_output.h"
#include "daemon/store/rows.h"
#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "proto/marshal/marshal.h"

namespace truecost {
namespace {

constexpr const char* kOldJobs = R"sql(
  CREATE TEMP TABLE old AS SELECT id FROM jobs
  WHERE created <= unixepoch() - 86400 * ?)sql";

// A file's entry holds its bitcode.
constexpr const char* kPruneOldJobs = R"sql(
  DELETE FROM evidence WHERE symbol = '' AND job IN temp.old;
  DELETE FROM experiments WHERE closed_by IN temp.old;
  DROP TABLE temp.old)sql";

}  // namespace

std::int64_t Store::write_job(Job job) {
  edit_messages(job, without_quoted_output);
  write_job_row(*database_, job);
  if (job.has_result()) {
    prepare(*database_, "DELETE FROM specs WHERE job = ?", job.id).exec();
    prepare(*database_, "DELETE FROM checkpoints WHERE job = ?", job.id).exec();
  }
  return job.id;
}

void Store::queue_job(Job& job, const JobSpec& spec) {
  const Lock lock(mutex_);
  require_writable();
  SQLite::Transaction transaction(*database_);
  job.id = write_job(job);
  auto insert = prepare(*database_, "INSERT OR REPLACE INTO specs VALUES (?, ?)", job.id);
  bind_bytes(insert, 2, to_bytes(spec));
  insert.exec();
  transaction.commit();
}

void Store::update_job(const Job& job) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  write_job(job);
  transaction.commit();
}

Job Store::job(std::int64_t id) {
  const Lock lock(mutex_);
  return read_job_row(*database_, id);
}

std::vector<Job> Store::jobs_after(std::int64_t id, int most) {
  const Lock lock(mutex_);
  auto ids = prepare(*database_, "SELECT id FROM jobs WHERE id > ? ORDER BY id LIMIT ?", id, most);
  std::vector<Job> jobs;
  while (ids.executeStep()) {
    Job& job = jobs.emplace_back(read_job_row(*database_, ids.getColumn(0).getInt64()));
    job.tune.reset();
    job.sweep.reset();
    job.calibrate.reset();
    job.imported.reset();
    job.check.reset();
  }
  return jobs;
}

std::optional<JobSpec> Store::spec_of(std::int64_t job) {
  const Lock lock(mutex_);
  auto query = prepare(*database_, "SELECT record FROM specs WHERE job = ?", job);
  if (!query.executeStep()) return std::nullopt;
  return from_bytes<JobSpec>(query.getColumn(0).getString());
}

void Store::write_checkpoint(std::int64_t job, std::int64_t number, const std::string& checkpoint) {
  auto insert =
      prepare(*database_, "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)", job, number);
  bind_bytes(insert, 3, checkpoint);
  insert.exec();
}

void Store::add_checkpoint(std::int64_t job, std::int64_t number,
                           const SweepCheckpoint& checkpoint) {
  const Lock lock(mutex_);
  write_checkpoint(job, number, to_bytes(checkpoint));
}

std::vector<std::string> Store::checkpoints(std::int64_t job) {
  const Lock lock(mutex_);
  auto query =
      prepare(*database_, "SELECT record FROM checkpoints WHERE job = ? ORDER BY number", job);
  std::vector<std::string> all;
  while (query.executeStep()) all.push_back(query.getColumn(0).getString());
  return all;
}

std::uint64_t Store::prune(unsigned days) {
  const Lock lock(mutex_);
  require_writable();
  SQLite::Transaction transaction(*database_);
  prepare(*database_, kOldJobs, days).exec();
  const int removed = database_->exec(
      "DELETE FROM runs WHERE trial IN (SELECT id FROM trials WHERE job IN temp.old)");
  database_->exec(kPruneOldJobs);
  transaction.commit();
  compact(database_->getFilename());
  announce();
  return removed;
}

}  // namespace truecost
