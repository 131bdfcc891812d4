#include "daemon/store/store.h"

#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "daemon/store/message_json.h"
#include "daemon/store/plan_messages.h"
#include "daemon/store/schema.h"
#include "daemon/store/statements.h"

namespace truecost {
namespace {

int count(const SQLite::Database& database, const std::string& rows) {
  SQLite::Statement query(database, "SELECT count(*) FROM " + rows);
  query.executeStep();
  return query.getColumn(0).getInt();
}

std::string flags_of(const v1::Compile& compile) {
  return fmt::to_string(fmt::join(compile.codegen_flags(), " "));
}

void write_job(const SQLite::Database& database, const v1::Job& job) {
  const bool finished = job.state() != v1::JOB_STATE_QUEUED && job.state() != v1::JOB_STATE_RUNNING;
  prepare(database, "UPDATE jobs SET finished = ?, record = ? WHERE id = ?", int{finished},
          to_json(job), job.id())
      .exec();
}

// A file's name alone does not tell one project's main.c from another's, so an earlier job's
// overrides for a file go only if one of them is for this very code.
void replace_earlier(SQLite::Database& database, std::int64_t job, const std::string& target,
                     const Publication& publication) {
  database.exec("DELETE FROM temp.present");
  SQLite::Statement add(database, "INSERT INTO temp.present VALUES (?)");
  for (const std::string& fingerprint : publication.fingerprints) {
    add.bind(1, fingerprint);
    add.exec();
    add.reset();
  }
  prepare(database, R"sql(
    WITH served AS (
      SELECT rowid AS id, job, unit, fingerprint IN temp.present AS present FROM overrides
      WHERE replaced_by IS NULL AND job != ?1 AND target = ?2 AND compiler = ?3 AND flags = ?4)
    UPDATE overrides SET replaced_by = ?1 WHERE rowid IN (
      SELECT id FROM served WHERE present
      OR (job, unit) IN (SELECT job, unit FROM served WHERE present AND unit != '')))sql",
          job, target, publication.compile.compiler(), flags_of(publication.compile))
      .exec();
  // The same commands in the same folder do tell, and there the code has been edited.
  for (const v1::Source& source : publication.compile.sources()) {
    prepare(database, R"sql(
      UPDATE overrides SET replaced_by = ?1
      WHERE replaced_by IS NULL AND job != ?1 AND target = ?2 AND unit = ?3 AND compiler = ?4
        AND flags = ?5 AND (SELECT record -> 'directory', record -> 'workload' FROM jobs WHERE id = job)
                         = (SELECT record -> 'directory', record -> 'workload' FROM jobs WHERE id = ?1))sql",
            job, target, source.unit(), publication.compile.compiler(),
            flags_of(publication.compile))
        .exec();
  }
}

}  // namespace

Store::Store(const std::filesystem::path& file) : stamps_(file.parent_path()) {
  database_ = std::make_unique<SQLite::Database>(
      file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds);
  // First, because it refuses a file that is not ours before anything is written to it.
  migrate(*database_, migrations());
  // NORMAL keeps disk flushes away from measurements; a power cut loses only the latest rows.
  database_->exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
      "PRAGMA temp_store = MEMORY; CREATE TEMP TABLE present (fingerprint TEXT PRIMARY KEY)");

  std::vector<v1::Job> abandoned;
  SQLite::Statement query(*database_, "SELECT record FROM jobs WHERE NOT finished");
  while (query.executeStep()) parse_json(query.getColumn(0).getString(), abandoned.emplace_back());
  for (v1::Job& job : abandoned) {
    job.set_state(v1::JOB_STATE_FAILED);
    job.set_error(
        job.workload().build().empty()
            ? "the daemon ended during this job; start it again"
            : "the daemon ended during this job; tune again, which also repairs the build");
    write_job(*database_, job);
  }
  announce({});
}

Store::~Store() {
  database_.reset();
  stamps_.confirm_revision();
}

void Store::add_job(v1::Job& job) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  insert_job(job);
  transaction.commit();
}

void Store::insert_job(v1::Job& job) {
  database_->exec("INSERT INTO jobs (finished, record) VALUES (0, '')");
  job.set_id(database_->getLastInsertRowid());
  write_job(*database_, job);
}

void Store::update_job(const v1::Job& job) {
  const Lock lock(mutex_);
  write_job(*database_, job);
}

std::optional<v1::Job> Store::find_job(std::int64_t id) {
  const Lock lock(mutex_);
  auto query = prepare(*database_, "SELECT record FROM jobs WHERE id = ?", id);
  if (!query.executeStep()) return std::nullopt;
  v1::Job job;
  parse_json(query.getColumn(0).getString(), job);
  return job;
}

std::int64_t Store::add_trial(std::int64_t job, const Plan& plan, const std::string& outcome,
                              Seconds build_time) {
  const Lock lock(mutex_);
  prepare(*database_, "INSERT INTO trials VALUES (NULL, ?, ?, ?, '', ?)", job,
          to_json(to_message(plan)), outcome, build_time.count())
      .exec();
  return database_->getLastInsertRowid();
}

void Store::set_outcome(std::int64_t trial, const std::string& outcome, const std::string& detail) {
  const Lock lock(mutex_);
  prepare(*database_, "UPDATE trials SET outcome = ?, detail = ? WHERE id = ?", outcome, detail,
          trial)
      .exec();
}

void Store::add_run(const RunRecord& run) {
  const Lock lock(mutex_);
  const Measurement& measured = *run.measurement;
  auto insert = prepare(
      *database_, "INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?10, ?11, ?8, ?9)",
      run.trial, run.phase, run.command, run.metric, run.cost, measured.completion.wall.count(),
      measured.task_clock.count(), static_cast<std::int64_t>(measured.total_samples),
      fmt::format("[{}]", fmt::join(run.function_samples, ",")));
  if (measured.hardware) {
    insert.bind(10, static_cast<std::int64_t>(measured.hardware->cycles));
    insert.bind(11, static_cast<std::int64_t>(measured.hardware->instructions));
  }
  insert.exec();
}

Experience Store::experience(const ExperienceKey& key) {
  const Lock lock(mutex_);
  Experience experience;
  auto tallies =
      prepare(*database_,
              "SELECT knob, count(*), sum(outcome = ?) FROM attempts WHERE target = ? GROUP BY 1",
              static_cast<int>(Outcome::kFaster), key.target);
  while (tallies.executeStep()) {
    experience.add_tally(tallies.getColumn(0).getString(), tallies.getColumn(1).getInt(),
                         tallies.getColumn(2).getInt());
  }
  auto attempts = prepare(*database_,
                          "SELECT code, setting, outcome FROM attempts "
                          "WHERE target = ? AND workload = ? AND compiler = ? ORDER BY job",
                          key.target, key.workload, key.compiler);
  while (attempts.executeStep()) {
    experience.add_earlier({.code = attempts.getColumn(0).getString(),
                            .setting = attempts.getColumn(1).getString(),
                            .outcome = static_cast<Outcome>(attempts.getColumn(2).getInt())});
  }
  return experience;
}

void Store::add_attempts(std::int64_t job, const ExperienceKey& key,
                         const std::vector<Attempt>& all) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  for (const Attempt& attempt : all) {
    auto insert = prepare(*database_, "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          job, key.target, key.compiler, key.workload, attempt.code, attempt.knob,
                          attempt.setting, static_cast<int>(attempt.outcome));
    if (attempt.gain) insert.bind(9, std::exp(*attempt.gain));
    insert.exec();
  }
  transaction.commit();
}

void Store::add_evidence(std::int64_t job, const std::vector<v1::Evidence>& all) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  for (const v1::Evidence& evidence : all) {
    const std::string bytes = evidence.SerializeAsString();
    auto insert = prepare(*database_, "INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?)", job,
                          evidence.symbol(), evidence.unit());
    insert.bind(4, bytes.data(), static_cast<int>(bytes.size()));
    insert.exec();
  }
  transaction.commit();
}

void Store::publish(std::int64_t job, const std::string& target,
                    const std::vector<Publication>& all) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  insert_overrides(job, target, all);
  const Stamps stamps = stamps_of(job);
  transaction.commit();
  announce(stamps);
}

void Store::insert_overrides(std::int64_t job, const std::string& target,
                             const std::vector<Publication>& all) {
  const std::string insert = fmt::format(
      "INSERT INTO overrides (job, target, compiler, flags, {}) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      kOverrideColumns);
  for (const Publication& publication : all) {
    replace_earlier(*database_, job, target, publication);
    for (const auto& [lever, value] : publication.plan) {
      prepare(*database_, insert, job, target, publication.compile.compiler(),
              flags_of(publication.compile), static_cast<int>(lever.layer), lever.unit,
              lever.function, lever.fingerprint, lever.site, lever.knob, lever.match.transform,
              lever.match.op, lever.match.type, int{lever.fp_as_flags_allow}, value)
          .exec();
    }
  }
}

Plan Store::served_plan(const std::string& target, const v1::Compile& compile,
                        std::set<std::string>* stale) {
  const Lock lock(mutex_);
  auto query = prepare(*database_,
                       fmt::format("SELECT {} FROM overrides WHERE replaced_by IS NULL AND "
                                   "target = ? AND compiler = ? AND flags = ? AND unit = ?",
                                   kOverrideColumns),
                       target, compile.compiler(), flags_of(compile));
  stamps_.confirm_revision();
  Plan plan;
  const auto add_rows = [&](const v1::Source& source) {
    query.bind(4, source.unit());
    while (query.executeStep()) {
      auto row = read_override(query);
      if (row.first.layer != Layer::kFile || row.first.fingerprint == source.digest()) {
        plan.insert(std::move(row));
      } else if (stale != nullptr) {
        stale->insert(row.first.fingerprint);
      }
    }
    query.reset();
  };
  // Templates and inline functions belong to no one file.
  add_rows({});
  std::ranges::for_each(compile.sources(), add_rows);
  return plan;
}

std::vector<Plan> Store::earlier_winners(const std::string& target,
                                         const std::set<std::string>& units) {
  constexpr std::size_t kMostJobs = 3;
  const Lock lock(mutex_);
  std::map<std::int64_t, Plan, std::greater<>> by_job;
  auto query = prepare(*database_,
                       fmt::format("SELECT {}, job FROM overrides "
                                   "WHERE replaced_by IS NULL AND target = ? AND unit = ?",
                                   kOverrideColumns),
                       target);
  for (const std::string& unit : units) {
    query.bind(2, unit);
    while (query.executeStep()) {
      auto row = read_override(query);
      row.first.fingerprint.clear();
      row.first.fp_as_flags_allow = false;
      by_job[query.getColumn("job").getInt64()].insert(std::move(row));
    }
    query.reset();
  }
  std::vector<Plan> plans;
  for (auto& [job, plan] : by_job) {
    if (plans.size() < kMostJobs) plans.push_back(std::move(plan));
  }
  return plans;
}

void Store::add_failed_compile(const v1::Compile& compile) {
  const Lock lock(mutex_);
  prepare(*database_, "INSERT INTO failed_compiles VALUES (unixepoch(), ?, ?)", compile.compiler(),
          compile.sources().empty() ? std::string() : compile.sources(0).unit())
      .exec();
}

StoreCounts Store::counts() {
  const Lock lock(mutex_);
  return {.finished_jobs = count(*database_, "jobs WHERE finished"),
          .served_functions = count(*database_,
                                    "(SELECT DISTINCT target, unit, function FROM overrides "
                                    "WHERE replaced_by IS NULL AND function != '')"),
          .failed_compiles = count(*database_, "failed_compiles")};
}

}  // namespace truecost
