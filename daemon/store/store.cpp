#include "daemon/store/store.h"

#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "daemon/store/quoted_output.h"
#include "daemon/store/read_connection.h"
#include "daemon/store/schema.h"
#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"
#include "support/private_home.h"

namespace truecost {
namespace {

int count(const SQLite::Database& database, const std::string& rows) {
  SQLite::Statement query(database, "SELECT count(*) FROM " + rows);
  query.executeStep();
  return query.getColumn(0).getInt();
}

/// What the migration removed is still in free pages, and in the daemon's log.
void erase_traces_of_secrets(const std::filesystem::path& file) {
  compact(file);
  std::error_code missing;
  std::filesystem::resize_file(Locations{.state = file.parent_path()}.log(), 0, missing);
}

/// The write-ahead log needs memory that all readers share, which two hosts do not.
bool is_on_network(const std::filesystem::path& file) {
  constexpr auto kNetworkKinds = std::to_array<std::uint32_t>(
      {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, /*CIFS*/ 0xff534d42, /*SMB2*/ 0xfe534d42,
       /*Ceph*/ 0x00c36400, AFS_SUPER_MAGIC, AFS_FS_MAGIC, V9FS_MAGIC, /*FUSE*/ 0x65735546,
       OCFS2_SUPER_MAGIC,
       /*Lustre*/ 0x0bd00bd0, /*GPFS*/ 0x47504653, /*BeeGFS*/ 0x19830326});
  struct statfs system{};
  return ::statfs(file.c_str(), &system) == 0 &&
         std::ranges::count(kNetworkKinds, static_cast<std::uint32_t>(system.f_type)) > 0;
}

}  // namespace

Store::Store(const std::filesystem::path& file, std::string owner)
    : file_(file), owner_(std::move(owner)), stamps_(file.parent_path()) {
  if (owner_.empty() && open_for_writing()) return;
  database_ = open_for_reading(file, /*for_several_threads=*/false);
  served_ = std::make_unique<ServedPlans>(file);
}

bool Store::open_for_writing() {
  try {
    auto database = std::make_unique<SQLite::Database>(
        file_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds);
    if (lacks_room(database->tryExec("PRAGMA schema_version"))) return false;
    // First, because it refuses a file that is not ours before anything is written to it.
    const int version = migrate(*database, migrations());
    for (const char* suffix : {"", "-wal", "-shm"}) close_to_others(file_.string() + suffix);
    if (version > 0 && version < kFirstPrivateSchema) erase_traces_of_secrets(file_);
    database->exec(fmt::format(
        "PRAGMA journal_mode = {}; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA "
        "temp_store = MEMORY",
        is_on_network(file_) ? "DELETE" : "WAL"));
    prepare(*database, "UPDATE jobs SET state = ? WHERE state IN (?, ?)",
            static_cast<int>(JobState::kInterrupted), static_cast<int>(JobState::kQueued),
            static_cast<int>(JobState::kRunning))
        .exec();
    database_ = std::move(database);
  } catch (const SQLite::Exception& failure) {
    if (!lacks_room(failure.getErrorCode()) || !std::filesystem::exists(file_)) throw;
    return false;
  }
  writable_ = true;
  if (served_) {
    served_->open(file_);
  } else {
    served_ = std::make_unique<ServedPlans>(file_);
  }
  announce();
  return true;
}

void Store::require_writable() {
  if (!owner_.empty()) {
    throw NotNow(
        "the daemon on {0} has the store {1}, which this host may then only read; run `truecost "
        "stop` on {0}, or set TRUECOST_HOME to a folder of this host's own",
        owner_, file_.string());
  }
  if (!writable_ && !open_for_writing())
    throw NotNow("the disk that holds {} is full; make room, and try again", file_.string());
}

Store::~Store() {
  // The last connection to close empties the write-ahead log, if it may write.
  served_.reset();
  database_.reset();
  if (owner_.empty()) stamps_.confirm_generation();
}

std::int64_t Store::add_trial(std::int64_t job, const Plan& plan, const std::string& outcome,
                              Seconds build_time) {
  const Lock lock(mutex_);
  const Unflushed quick(*database_);
  prepare(*database_, "INSERT INTO trials VALUES (NULL, ?, ?, ?, '', ?)", job,
          to_json(PluginPlan{plan}), outcome, build_time.count())
      .exec();
  return database_->getLastInsertRowid();
}

void Store::set_outcome(std::int64_t trial, const std::string& outcome, const std::string& detail) {
  const Lock lock(mutex_);
  const Unflushed quick(*database_);
  prepare(*database_, "UPDATE trials SET outcome = ?, detail = ? WHERE id = ?", outcome,
          without_quoted_output(detail), trial)
      .exec();
}

void Store::add_run(const RunRecord& run) {
  const Lock lock(mutex_);
  const Unflushed quick(*database_);
  const Measurement& measured = *run.measurement;
  auto insert = prepare(
      *database_,
      "INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?11, ?12, ?8, ?9, ?10)",
      run.trial, run.phase, run.command, run.metric, run.cost, measured.completion.wall.count(),
      measured.task_clock.count(), static_cast<std::int64_t>(measured.total_samples),
      fmt::format("[{}]", fmt::join(run.function_samples, ",")), run.host);
  if (measured.hardware) {
    insert.bind(11, static_cast<std::int64_t>(measured.hardware->cycles));
    insert.bind(12, static_cast<std::int64_t>(measured.hardware->instructions));
  }
  insert.exec();
}

Experience Store::experience(std::int64_t job, const ExperienceKey& key) {
  const Lock lock(mutex_);
  Experience experience;
  auto tallies =
      prepare(*database_,
              "SELECT knob, count(*), sum(outcome = ?) FROM attempts WHERE target = ? GROUP BY 1",
              static_cast<int>(Outcome::kFaster), key.target);
  while (tallies.executeStep()) {
    if (const Knob* knob = find_knob(tallies.getColumn(0).getString()))
      experience.add_tally(*knob, tallies.getColumn(1).getInt(), tallies.getColumn(2).getInt());
  }
  auto attempts = prepare(
      *database_,
      "SELECT code, setting, iif(job = ?1, ?2, outcome) FROM attempts "
      "WHERE job = ?1 OR (target = ?3 AND workload = ?4 AND compiler = ?5) ORDER BY job = ?1, job",
      job, static_cast<int>(Outcome::kSlower), key.target, key.workload, key.compiler);
  while (attempts.executeStep()) {
    experience.add_earlier({.code = attempts.getColumn(0).getString(),
                            .setting = attempts.getColumn(1).getString(),
                            .outcome = static_cast<Outcome>(attempts.getColumn(2).getInt())});
  }
  return experience;
}

void Store::add_attempts(std::int64_t job, const ExperienceKey& key, std::span<const Attempt> all,
                         TuneCheckpoint checkpoint) {
  edit_messages(checkpoint, without_quoted_output);
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  write_checkpoint(job, 0, to_bytes(checkpoint));
  for (const Attempt& attempt : all) {
    auto insert = prepare(*database_, "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          job, key.target, key.compiler, key.workload, attempt.code,
                          std::string(attempt.knob->name), attempt.setting,
                          static_cast<int>(attempt.outcome));
    if (attempt.gain) {
      insert.bind(9, std::exp(attempt.gain->mean));
      insert.bind(10, attempt.gain->error);
    }
    insert.exec();
    if (attempt.decision && !key.program.empty())
      insert_decision(job, key.target, key.program, *attempt.decision);
  }
  transaction.commit();
}

void Store::add_evidence(std::int64_t job, const std::vector<Evidence>& all) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  for (const Evidence& evidence : all) {
    auto insert = prepare(*database_, "INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?)", job,
                          evidence.symbol, evidence.unit);
    bind_bytes(insert, 4, to_bytes(evidence));
    insert.exec();
  }
  transaction.commit();
}

ServedPlans& Store::served() {
  if (owner_.empty()) {
    stamps_.confirm_generation();
  } else {
    served_->forget();
  }
  return *served_;
}

std::vector<Plan> Store::earlier_winners(const std::string& target,
                                         const std::set<std::string>& units) {
  constexpr std::size_t kMostJobs = 3;
  const Lock lock(mutex_);
  std::map<std::int64_t, Plan, std::greater<>> by_job;
  auto query = prepare(*database_,
                       fmt::format("SELECT {}, job FROM overrides "
                                   "WHERE served AND target = ? AND unit = ? AND counts = ''",
                                   kOverrideColumns),
                       target);
  for (const std::string& unit : units) {
    query.bind(2, unit);
    while (query.executeStep()) {
      std::pair<OverrideKey, int> row = read_override(query);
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

// Any client may report one, so neither their number nor their size is left to it.
void Store::add_failed_compile(const CompileKey& compile) {
  const Lock lock(mutex_);
  if (!writable_) return;
  const Unflushed quick(*database_);
  prepare(*database_,
          "INSERT INTO failed_compiles VALUES (unixepoch(), substr(?, 1, 255), substr(?, 1, 255))",
          compile.compiler, compile.sources.empty() ? std::string() : compile.sources[0].unit)
      .exec();
  database_->exec("DELETE FROM failed_compiles WHERE rowid <= last_insert_rowid() - 10000");
}

DaemonStatus Store::counts() {
  const Lock lock(mutex_);
  if (!served_counts_) {
    DaemonStatus served;
    served.served_functions = count(*database_,
                                    "(SELECT DISTINCT target, unit, function FROM overrides "
                                    "WHERE served AND function != '')");
    SQLite::Statement targets(*database_,
                              "SELECT target FROM overrides WHERE served "
                              "UNION SELECT target FROM models WHERE served");
    while (targets.executeStep()) served.targets.push_back(targets.getColumn(0).getString());
    served_counts_ = served;
  }
  DaemonStatus all = *served_counts_;
  all.finished_jobs =
      count(*database_, fmt::format("jobs WHERE state > {}", static_cast<int>(JobState::kRunning)));
  all.failed_compiles = count(*database_, "failed_compiles");
  return all;
}

}  // namespace truecost
