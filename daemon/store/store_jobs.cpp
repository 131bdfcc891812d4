// The store's jobs: their records, what they need to be resumed, and their pruning.
#include <SQLiteCpp/Transaction.h>

#include "daemon/store/quoted_output.h"
#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "proto/marshal/message_json.h"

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

void Store::write_job(v1::Job job) {
  edit_messages(job, without_quoted_output);
  const bool finished = job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
  auto update =
      prepare(*database_, "UPDATE jobs SET finished = ?2, record = ?3, message = ?4 WHERE id = ?1",
              job.id(), int{finished}, to_json(job));
  if (finished) bind_bytes(update, 4, job.SerializeAsString());
  update.exec();
  if (job.result_case() == v1::Job::RESULT_NOT_SET) return;
  prepare(*database_, "DELETE FROM specs WHERE job = ?", job.id()).exec();
  prepare(*database_, "DELETE FROM checkpoints WHERE job = ?", job.id()).exec();
}

void Store::insert_job(v1::Job& job) {
  database_->exec("INSERT INTO jobs (finished, record) VALUES (0, '')");
  job.set_id(database_->getLastInsertRowid());
  write_job(job);
}

void Store::queue_job(v1::Job& job, const v1::JobSpec& spec) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  job.id() == 0 ? insert_job(job) : write_job(job);
  auto insert = prepare(*database_, "INSERT OR REPLACE INTO specs VALUES (?, ?)", job.id());
  bind_bytes(insert, 2, spec.SerializeAsString());
  insert.exec();
  transaction.commit();
}

void Store::update_job(const v1::Job& job) {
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

v1::Job Store::job(std::int64_t id) {
  const Lock lock(mutex_);
  auto query = prepare(*database_, "SELECT record FROM jobs WHERE id = ?", id);
  if (!query.executeStep()) throw NotFound("there is no job {}; see `truecost jobs`", id);
  v1::Job found;
  parse_json(query.getColumn(0).getString(), found);
  return found;
}

v1::ListJobsResponse Store::list_jobs(const v1::Page& page) {
  const PageRange range(page);
  const Lock lock(mutex_);
  auto query =
      prepare(*database_,
              "SELECT json_remove(record, '$.tune', '$.sweep', '$.calibrate', '$.imported') "
              "FROM jobs WHERE id > ? ORDER BY id",
              range.after);
  v1::ListJobsResponse response;
  while (query.executeStep()) {
    if (response.jobs_size() == range.size) {
      response.set_next_page_token(std::to_string(response.jobs().rbegin()->id()));
      break;
    }
    parse_json(query.getColumn(0).getString(), *response.add_jobs());
  }
  return response;
}

std::optional<v1::JobSpec> Store::spec_of(std::int64_t job) {
  const Lock lock(mutex_);
  auto query = prepare(*database_, "SELECT record FROM specs WHERE job = ?", job);
  v1::JobSpec spec;
  if (!query.executeStep() || !spec.ParseFromString(query.getColumn(0).getString()))
    return std::nullopt;
  return spec;
}

void Store::write_checkpoint(std::int64_t job, std::int64_t number,
                             const google::protobuf::Message& checkpoint) {
  auto insert =
      prepare(*database_, "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)", job, number);
  bind_bytes(insert, 3, checkpoint.SerializeAsString());
  insert.exec();
}

void Store::add_checkpoint(std::int64_t job, std::int64_t number,
                           const v1::SweepCheckpoint& checkpoint) {
  const Lock lock(mutex_);
  write_checkpoint(job, number, checkpoint);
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
