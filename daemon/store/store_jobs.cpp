// The store's jobs: their records, what they need to be resumed, and their pruning.
#include <SQLiteCpp/Transaction.h>

#include "daemon/store/quoted_output.h"
#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "proto/marshal/marshal.h"

namespace truecost {
namespace {

constexpr const char* kOldJobs = R"sql(
  CREATE TEMP TABLE old AS SELECT id FROM jobs
  WHERE CAST(record ->> 'created_unix_seconds' AS INTEGER) <= unixepoch() - 86400 * ?)sql";

// A file's entry holds its bitcode.
constexpr const char* kPruneOldJobs = R"sql(
  DELETE FROM evidence WHERE symbol = '' AND job IN temp.old;
  DELETE FROM experiments WHERE closed_by IN temp.old;
  DROP TABLE temp.old)sql";

}  // namespace

void Store::write_job(Job job) {
  edit_messages(job, without_quoted_output);
  const bool finished = !job.is_active();
  auto update =
      prepare(*database_, "UPDATE jobs SET finished = ?2, record = ?3, message = ?4 WHERE id = ?1",
              job.id, int{finished}, to_json(job));
  if (finished) bind_bytes(update, 4, to_bytes(job));
  update.exec();
  if (!job.has_result()) return;
  prepare(*database_, "DELETE FROM specs WHERE job = ?", job.id).exec();
  prepare(*database_, "DELETE FROM checkpoints WHERE job = ?", job.id).exec();
}

void Store::insert_job(Job& job) {
  database_->exec("INSERT INTO jobs (finished, record) VALUES (0, '')");
  job.id = database_->getLastInsertRowid();
  write_job(job);
}

void Store::queue_job(Job& job, const JobSpec& spec) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  job.id == 0 ? insert_job(job) : write_job(job);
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

void Store::mark_interrupted_jobs() {
  // The file may be on a full disk, and its plans must still be served.
  database_->tryExec(R"sql(
    UPDATE jobs SET finished = 1, record = json_set(record, '$.state', 'JOB_STATE_INTERRUPTED')
    WHERE NOT finished)sql");
}

Job Store::job(std::int64_t id) {
  const Lock lock(mutex_);
  auto query = prepare(*database_, "SELECT record FROM jobs WHERE id = ?", id);
  if (!query.executeStep()) throw NotFound("there is no job {}; see `truecost jobs`", id);
  return from_json<Job>(query.getColumn(0).getString());
}

std::vector<Job> Store::jobs_after(std::int64_t id, int most) {
  const Lock lock(mutex_);
  auto query = prepare(*database_,
                       "SELECT json_remove(record, '$.tune', '$.sweep', '$.calibrate', "
                       "'$.imported') FROM jobs WHERE id > ? ORDER BY id LIMIT ?",
                       id, most);
  std::vector<Job> jobs;
  while (query.executeStep()) jobs.push_back(from_json<Job>(query.getColumn(0).getString()));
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
  SQLite::Transaction transaction(*database_);
  prepare(*database_, kOldJobs, days).exec();
  const int removed = database_->exec(
      "DELETE FROM runs WHERE trial IN (SELECT id FROM trials WHERE job IN temp.old)");
  database_->exec(kPruneOldJobs);
  transaction.commit();
  compact(database_->getFilename());
  announce({});
  return removed;
}

}  // namespace truecost
