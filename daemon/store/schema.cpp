#include "daemon/store/schema.h"

#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>

#include <array>
#include <string>
#include <utility>

#include "daemon/store/projects_migration.h"
#include "daemon/store/secrets_migration.h"
#include "daemon/store/statements.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr int kApplicationId = 0x74727563;  // "truc"

constexpr std::string_view kFirstTables = R"sql(
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  finished INTEGER NOT NULL,
  record TEXT NOT NULL  -- truecost.v1.Job as JSON
) STRICT;

-- Every build of a job, the baseline's included.
CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  job INTEGER NOT NULL REFERENCES jobs,
  plan TEXT NOT NULL,  -- truecost.v1.Plan as JSON
  outcome TEXT NOT NULL,
  detail TEXT NOT NULL,
  build_seconds REAL NOT NULL
) STRICT;
CREATE INDEX trials_by_job ON trials (job);

-- Every timed run, in the order in which they were made.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  trial INTEGER NOT NULL REFERENCES trials,
  phase TEXT NOT NULL,
  command INTEGER NOT NULL,
  metric TEXT NOT NULL,
  cost REAL NOT NULL,  -- in the metric; lower is better
  wall_seconds REAL NOT NULL,
  task_clock_seconds REAL NOT NULL,
  cycles INTEGER,
  instructions INTEGER,
  samples INTEGER NOT NULL,
  function_samples TEXT NOT NULL  -- a JSON array, in the order of the result's functions
) STRICT;
CREATE INDEX runs_by_trial ON runs (trial);

-- What became of each setting that a search tried on a function.
CREATE TABLE attempts (
  job INTEGER NOT NULL REFERENCES jobs,
  target TEXT NOT NULL,
  compiler TEXT NOT NULL,
  workload TEXT NOT NULL,
  code TEXT NOT NULL,
  knob TEXT NOT NULL,
  setting TEXT NOT NULL,
  outcome INTEGER NOT NULL  -- 0 same code, 1 slower, 2 no gain, 3 faster
) STRICT;
CREATE INDEX attempts_by_target ON attempts (target, workload);

-- Confirmed overrides. A replaced one stays, with the job that replaced it.
CREATE TABLE overrides (
  job INTEGER NOT NULL REFERENCES jobs,
  replaced_by INTEGER REFERENCES jobs,
  target TEXT NOT NULL,
  compiler TEXT NOT NULL,
  flags TEXT NOT NULL,
  layer INTEGER NOT NULL,
  unit TEXT NOT NULL,
  function TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  site TEXT NOT NULL,
  knob TEXT NOT NULL,
  match_transform TEXT NOT NULL,
  match_op TEXT NOT NULL,
  match_type TEXT NOT NULL,
  fp_as_flags_allow INTEGER NOT NULL,
  value INTEGER NOT NULL
) STRICT;
CREATE INDEX overrides_served ON overrides (target, unit, compiler, flags)
  WHERE replaced_by IS NULL;

CREATE TABLE failed_compiles (
  unix_seconds INTEGER NOT NULL,
  compiler TEXT NOT NULL,
  unit TEXT NOT NULL
) STRICT;
)sql";

constexpr std::string_view kModelTables = R"sql(
-- Each build of calibration's kernels under one setting, with what was predicted and measured.
CREATE TABLE experiments (
  job INTEGER NOT NULL REFERENCES jobs,
  target TEXT NOT NULL,
  march TEXT NOT NULL,
  digest TEXT NOT NULL,  -- of the compiler's version, the flags, the plan and the source
  closed_by INTEGER REFERENCES jobs,  -- the calibration that ended; until then another may resume
  record TEXT NOT NULL  -- truecost.v1.ExperimentRecord as JSON
) STRICT;
CREATE INDEX experiments_open ON experiments (target, march, digest) WHERE closed_by IS NULL;

CREATE TABLE models (
  job INTEGER NOT NULL REFERENCES jobs,
  target TEXT NOT NULL,
  llvm_version TEXT NOT NULL,
  march TEXT NOT NULL,
  isa TEXT NOT NULL,
  served INTEGER NOT NULL,
  plan TEXT NOT NULL,  -- truecost.v1.Plan as JSON
  record TEXT NOT NULL  -- truecost.v1.Model as JSON
) STRICT;
)sql";

constexpr std::string_view kRollbackTable = R"sql(
-- Jobs that were undone. Their overrides count as replaced by the job itself.
CREATE TABLE rollbacks (job INTEGER PRIMARY KEY REFERENCES jobs) STRICT;
)sql";

constexpr std::string_view kEvidenceTable = R"sql(
CREATE TABLE evidence (
  job INTEGER NOT NULL REFERENCES jobs,
  symbol TEXT NOT NULL,
  unit TEXT NOT NULL,
  record BLOB NOT NULL,  -- truecost.v1.Evidence
  PRIMARY KEY (job, symbol, unit)
) STRICT;
ALTER TABLE attempts ADD COLUMN speedup REAL;
CREATE INDEX attempts_by_job ON attempts (job);
)sql";

constexpr std::string_view kResumptionTables = R"sql(
ALTER TABLE runs ADD COLUMN host TEXT;

-- Both hold only jobs that have no result.
CREATE TABLE specs (
  job INTEGER PRIMARY KEY REFERENCES jobs,
  record BLOB NOT NULL  -- truecost.v1.JobSpec, with no environment
) STRICT;
CREATE TABLE checkpoints (
  job INTEGER NOT NULL REFERENCES jobs,
  number INTEGER NOT NULL,
  record BLOB NOT NULL,  -- truecost.v1.TuneCheckpoint or SweepCheckpoint
  PRIMARY KEY (job, number)
) STRICT;
)sql";

constexpr std::string_view kJobMessages = R"sql(
-- A finished job's record again, as Protobuf, which reports read many times faster.
ALTER TABLE jobs ADD COLUMN message BLOB;
)sql";

constexpr std::string_view kServingIndexes = R"sql(
-- With every column, so that a compile's answer is on one or two pages however large the store is.
DROP INDEX overrides_served;
CREATE INDEX overrides_served ON overrides (
  target, unit, compiler, flags, job, layer, function, fingerprint, site, knob,
  match_transform, match_op, match_type, fp_as_flags_allow, value, replaced_by)
  WHERE replaced_by IS NULL;
CREATE INDEX overrides_by_code ON overrides (fingerprint, target, compiler, flags)
  WHERE replaced_by IS NULL;
)sql";

constexpr std::string_view kWithoutSecrets = R"sql(
-- remove_stored_secrets follows, and what it replaces must not stay in the file.
PRAGMA secure_delete = ON;
)sql";

constexpr std::string_view kProjectTables = R"sql(
CREATE TEMP TABLE old_jobs AS SELECT * FROM jobs;
DROP TABLE jobs;
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  state INTEGER NOT NULL,  -- truecost.v1.JobState
  created INTEGER NOT NULL,
  directory TEXT NOT NULL,
  target TEXT NOT NULL,
  compiler TEXT NOT NULL,
  record BLOB NOT NULL  -- truecost.v1.Job, without the fields above
) STRICT;

CREATE TABLE projects (
  id TEXT PRIMARY KEY,
  record BLOB NOT NULL  -- truecost.v1.Project, without its marks
) STRICT;
CREATE TABLE marks (
  mark TEXT PRIMARY KEY,
  project TEXT NOT NULL REFERENCES projects
) STRICT, WITHOUT ROWID;
CREATE INDEX marks_by_project ON marks (project);

ALTER TABLE overrides RENAME TO old_overrides;
DROP INDEX overrides_served;
DROP INDEX overrides_by_code;
-- Every override that a job has published. Only `served` ever changes.
CREATE TABLE overrides (
  id INTEGER PRIMARY KEY,
  job INTEGER NOT NULL REFERENCES jobs,
  served INTEGER NOT NULL,  -- its job is not rolled back, and no job that stands has replaced it
  project TEXT NOT NULL REFERENCES projects,
  definitions TEXT NOT NULL,
  target TEXT NOT NULL,
  compiler TEXT NOT NULL,
  flags TEXT NOT NULL,
  layer INTEGER NOT NULL,
  unit TEXT NOT NULL,
  function TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  site TEXT NOT NULL,
  knob TEXT NOT NULL,
  match_transform TEXT NOT NULL,
  match_op TEXT NOT NULL,
  match_type TEXT NOT NULL,
  fp_as_flags_allow INTEGER NOT NULL,
  value INTEGER NOT NULL
) STRICT;
INSERT INTO overrides SELECT rowid, job, replaced_by IS NULL, '', '', target, compiler, flags, layer,
  unit, function, fingerprint, site, knob, match_transform, match_op, match_type, fp_as_flags_allow,
  value FROM old_overrides;
-- With every column, so that a compile's answer is on one or two pages however large the store is.
CREATE INDEX overrides_served ON overrides (
  target, unit, compiler, flags, project, function, fingerprint, layer, site, knob,
  match_transform, match_op, match_type, fp_as_flags_allow, value, served) WHERE served;
CREATE INDEX overrides_by_job ON overrides (job);

-- The overrides that a job replaced or withdrew.
CREATE TABLE replacements (
  job INTEGER NOT NULL REFERENCES jobs,
  override INTEGER NOT NULL REFERENCES overrides,
  PRIMARY KEY (job, override)
) STRICT, WITHOUT ROWID;
CREATE INDEX replacements_by_override ON replacements (override);
INSERT INTO replacements SELECT replaced_by, rowid FROM old_overrides WHERE replaced_by != job;
DROP TABLE old_overrides;

-- The latest rollback has the highest.
ALTER TABLE rollbacks ADD COLUMN number INTEGER NOT NULL DEFAULT 1;

-- A setting that failed or broke a limit was stored as slower, but with no speed-up.
UPDATE attempts SET outcome = 4 WHERE outcome = 1 AND speedup IS NULL;
-- move_into_projects follows.
)sql";

constexpr std::string_view kCountsColumn = R"sql(
ALTER TABLE overrides ADD COLUMN counts TEXT NOT NULL DEFAULT '';
DROP INDEX overrides_served;
CREATE INDEX overrides_served ON overrides (
  target, unit, compiler, flags, project, function, fingerprint, layer, site, knob,
  match_transform, match_op, match_type, fp_as_flags_allow, value, served, counts) WHERE served;
)sql";

constexpr std::string_view kSortedFlags = R"sql(
ALTER TABLE attempts ADD COLUMN error REAL;  -- the standard error of the logarithm of `speedup`
-- sort_stored_flags follows.
)sql";

constexpr std::string_view kDecisionsTable = R"sql(
-- As MeasuredDecision.
CREATE TABLE decisions (
  job INTEGER NOT NULL REFERENCES jobs,
  target TEXT NOT NULL,
  program TEXT NOT NULL,
  knob TEXT NOT NULL,
  transform TEXT NOT NULL,
  type TEXT NOT NULL,
  value INTEGER NOT NULL,
  gain REAL NOT NULL,
  error REAL NOT NULL,
  share REAL NOT NULL,
  features TEXT NOT NULL
);
)sql";

/// Flags that were apart may now be one, and two jobs' overrides for the same code are never mixed.
void sort_stored_flags(SQLite::Database& database) {
  database.exec("CREATE TEMP TABLE keys (old TEXT PRIMARY KEY, new TEXT)");
  for (auto all = prepare(database, "SELECT DISTINCT flags FROM overrides"); all.executeStep();) {
    const std::string flags = all.getColumn(0).getString();
    prepare(database, "INSERT INTO temp.keys VALUES (?, ?)", flags, flags_key_of_text(flags))
        .exec();
  }
  database.exec(R"sql(
    UPDATE overrides SET flags = new FROM temp.keys WHERE flags = old AND old != new;
    DROP TABLE temp.keys;
    CREATE TEMP TABLE merged AS SELECT * FROM (
      SELECT id, job, max(job) OVER (
        PARTITION BY target, unit, compiler, flags, project, function, fingerprint) AS latest
      FROM overrides WHERE served) WHERE job < latest;
    INSERT OR IGNORE INTO replacements SELECT latest, id FROM temp.merged;
    UPDATE overrides SET served = FALSE WHERE id IN (SELECT id FROM temp.merged);
    DROP TABLE temp.merged)sql");
}

int single_number(const SQLite::Database& database, const char* query) {
  SQLite::Statement statement(database, query);
  statement.executeStep();
  return statement.getColumn(0).getInt();
}

}  // namespace

std::span<const std::string_view> migrations() {
  static constexpr std::array kSteps = {kFirstTables,    kModelTables,      kRollbackTable,
                                        kEvidenceTable,  kResumptionTables, kJobMessages,
                                        kServingIndexes, kWithoutSecrets,   kProjectTables,
                                        kCountsColumn,   kSortedFlags,      kDecisionsTable};
  return kSteps;
}

int schema_version(const SQLite::Database& database, const std::string& file,
                   std::span<const std::string_view> steps) {
  try {
    if (single_number(database, "SELECT count(*) FROM sqlite_schema") == 0) return 0;
    if (single_number(database, "PRAGMA application_id") != kApplicationId) {
      throw Error("{} is not a truecost database", file);
    }
    const int version = single_number(database, "PRAGMA user_version");
    if (std::cmp_greater(version, steps.size())) {
      throw Error(
          "{} is from a newer truecost (schema {}, and this one knows {}); upgrade truecost", file,
          version, steps.size());
    }
    return version;
  } catch (const SQLite::Exception& failure) {
    throw Error("{} cannot be read as a truecost database: {}", file, failure.what());
  }
}

int migrate(SQLite::Database& database, std::span<const std::string_view> steps) {
  const int version = schema_version(database, database.getFilename(), steps);
  if (std::cmp_equal(version, steps.size())) return version;
  SQLite::Transaction transaction(database);
  for (const std::string_view step : steps.subspan(version)) {
    database.exec(std::string(step));
    if (step == kWithoutSecrets) remove_stored_secrets(database);
  }
  // It reads overrides as today's code does.
  if (std::ranges::count(steps.subspan(version), kProjectTables) > 0) move_into_projects(database);
  if (std::ranges::count(steps.subspan(version), kSortedFlags) > 0) sort_stored_flags(database);
  database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId,
                            steps.size()));
  transaction.commit();
  return version;
}

}  // namespace truecost
