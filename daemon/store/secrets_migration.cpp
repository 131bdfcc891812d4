#include "daemon/store/secrets_migration.h"

#include <re2/re2.h>
#include <unistd.h>

#include "daemon/store/quoted_output.h"
#include "daemon/store/secrets.h"
#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"

namespace truecost {
namespace {

/// Some quotes were not indented then, but all of those came last.
std::string without_old_quotes(std::string message) {
  static const RE2 last_quote(R"((?s):\n.*)", RE2::Latin1);
  static const RE2 score(R"((?s)took '.*' from the output)", RE2::Latin1);
  RE2::Replace(&message, last_quote, ":\n  ");
  RE2::Replace(&message, score, "took text from the output");
  return without_quoted_output(std::move(message));
}

/// Has `edit` change the message in the `record` column of each of a job's rows.
template <typename Message>
void edit_records(SQLite::Database& database, std::string_view table, std::int64_t job,
                  const std::function<void(Message&)>& edit) {
  auto rows =
      prepare(database, fmt::format("SELECT rowid, record FROM {} WHERE job = ?", table), job);
  while (rows.executeStep()) {
    auto message = from_bytes<Message>(rows.getColumn(1).getString());
    edit(message);
    auto update =
        prepare(database, fmt::format("UPDATE {} SET record = ?2 WHERE rowid = ?1", table),
                rows.getColumn(0).getInt64());
    bind_bytes(update, 2, to_bytes(message));
    update.exec();
  }
}

void remove_from_job(SQLite::Database& database, std::int64_t id, Job& job, Surroundings& caller) {
  caller.directory = job.directory;
  const Secrets secrets(caller, job.workload);
  const MessageEdit edit = [&](const std::string& message) {
    return without_old_quotes(secrets.hide(message));
  };

  const std::string before = to_bytes(job);
  edit_messages(job, edit);
  const Workload hidden = secrets.hide(job.workload);
  if (hidden != job.workload) {
    job.workload = hidden;
    prepare(database, "UPDATE attempts SET workload = '' WHERE job = ?", id).exec();
  }
  if (const std::string after = to_bytes(job); after != before) {
    auto update = prepare(
        database, "UPDATE jobs SET record = ?2, message = iif(finished, ?3, NULL) WHERE id = ?1",
        id, to_json(job));
    bind_bytes(update, 3, after);
    update.exec();
  }

  auto trials =
      prepare(database, "SELECT id, detail FROM trials WHERE job = ? AND detail != ''", id);
  while (trials.executeStep()) {
    prepare(database, "UPDATE trials SET detail = ? WHERE id = ?",
            edit(trials.getColumn(1).getString()), trials.getColumn(0).getInt64())
        .exec();
  }
  edit_records<JobSpec>(database, "specs", id, [&](JobSpec& spec) {
    spec.workload = hidden;
    if (!spec.tune) return;
    edit_records<TuneCheckpoint>(database, "checkpoints", id,
                                 [&](auto& checkpoint) { edit_messages(checkpoint, edit); });
  });
}

}  // namespace

void remove_stored_secrets(SQLite::Database& database) {
  Surroundings caller;
  for (char** entry = environ; *entry != nullptr; ++entry) caller.environment.emplace_back(*entry);
  auto jobs = prepare(database, "SELECT id, message, record FROM jobs");
  while (jobs.executeStep()) {
    Job job;
    try {
      job = jobs.isColumnNull(1) ? from_json<Job>(jobs.getColumn(2).getString())
                                 : from_bytes<Job>(jobs.getColumn(1).getString());
    } catch (const Error&) {
      // One damaged record must not keep the plans from being served.
      continue;
    }
    remove_from_job(database, jobs.getColumn(0).getInt64(), job, caller);
  }
}

}  // namespace truecost
