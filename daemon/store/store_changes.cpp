// Changes what the store serves: publications, imports, rollbacks and their undoing.
#include <algorithm>

#include "daemon/store/rows.h"
#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "support/printable.h"

namespace truecost {
namespace {

std::vector<Model> models_in(const PlanSet& set) {
  std::map<std::string, Plan> by_isa;
  for (const auto& [key, value] : set.model) {
    check_override(key, value);
    if (key.layer != Layer::kModel || key.fingerprint.empty() || key.fp_as_flags_allow) {
      throw Error(
          "a model's override must name its instruction set, and keep floating point exact");
    }
    by_isa[key.fingerprint][key] = value;
  }
  std::vector<Model> models;
  for (const auto& [isa, plan] : by_isa) {
    Model& model = models.emplace_back();
    model.target = set.target;
    model.llvm_version = set.llvm_version;
    model.march = isa;
    model.isa = isa;
    model.accepted = true;
    model.verdict = "it was imported";
    model.plan = plan;
  }
  return models;
}

// The overrides for one function or file were confirmed together, so two jobs' are never mixed.
constexpr std::string_view kServedForSameCode = R"sql(
  SELECT other.id, other.job FROM overrides AS own
  CROSS JOIN overrides AS other USING (target, unit, compiler, flags, project, function, fingerprint)
  WHERE other.served AND other.job != ?1 AND )sql";

void replace_same_code(SQLite::Database& database, std::int64_t job) {
  prepare(database,
          fmt::format("INSERT OR IGNORE INTO replacements SELECT ?1, id FROM ({} own.job = ?1)",
                      kServedForSameCode),
          job)
      .exec();
}

void require_none_later(const SQLite::Database& database, std::int64_t job) {
  const std::string later = fmt::format(R"sql(
    SELECT max(job) FROM (
      SELECT job FROM replacements WHERE override IN (
        SELECT id FROM overrides WHERE job = ?1 UNION SELECT override FROM replacements WHERE job = ?1)
      UNION SELECT job FROM ({0} own.job = ?1)
      UNION SELECT job FROM ({0} own.id IN (SELECT override FROM replacements WHERE job = ?1)))
    WHERE job > ?1 AND job NOT IN (SELECT job FROM rollbacks))sql",
                                        kServedForSameCode);
  if (const std::int64_t other = number_from(prepare(database, later, job)))
    throw Error("job {} has since changed the same code; roll that back first", other);
}

constexpr const char* kLatestChange = R"sql(
  SELECT max(job) FROM (
    SELECT job FROM overrides UNION SELECT job FROM replacements
    UNION SELECT job FROM models WHERE record ->> 'accepted')
  WHERE job NOT IN (SELECT job FROM rollbacks) AND ?1 IN (0, job))sql";

constexpr std::string_view kTouchedByJob =
    "(job = ?1 OR id IN (SELECT override FROM replacements WHERE job = ?1))";

constexpr std::string_view kServeStandingOverrides = R"sql(
  UPDATE overrides SET served = job NOT IN (SELECT job FROM rollbacks) AND NOT EXISTS (
    SELECT 1 FROM replacements WHERE override = id AND replacements.job NOT IN (SELECT job FROM rollbacks))
  WHERE )sql";

constexpr const char* kServeLatestModels = R"sql(
  UPDATE models SET served = rowid IN (
    SELECT max(rowid) FROM models WHERE record ->> 'accepted' AND job NOT IN (SELECT job FROM rollbacks)
    GROUP BY target, llvm_version, isa))sql";

/// For an upload that names none.
Project project_of_upload(const Job& job, const PlanSet& set) {
  Project project = project_at_path(job.directory);
  for (const CompilePlans& plans : set.compiles) {
    for (const auto& [key, value] : plans.plan) project.add_file_name(key.unit);
  }
  return project;
}

}  // namespace

std::string Store::enrol(const Project& project) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  std::string id = enrol_project(*database_, project);
  transaction.commit();
  announce();
  return id;
}

void Store::publish(const Job& job, const PlanChange& change) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  write_job(job);
  apply(job.id, change);
  commit_change(job.id, transaction);
}

void Store::apply(std::int64_t job, const PlanChange& change) {
  auto insert = prepare(
      *database_,
      fmt::format("INSERT INTO overrides (job, served, project, definitions, target, compiler, "
                  "flags, {}) VALUES (?, FALSE, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  kOverrideColumns));
  for (const StoredOverride& each : change.added) {
    SQLite::bind(insert, job, each.project, each.definitions, each.target, each.compiler,
                 each.flags, static_cast<int>(each.layer), each.unit, each.function,
                 each.fingerprint, each.site, std::string(each.knob->name), each.match.transform,
                 each.match.op, each.match.type, int{each.fp_as_flags_allow}, each.value,
                 each.counts);
    insert.exec();
    insert.reset();
  }
  for (const std::int64_t id : change.withdrawn)
    prepare(*database_, "INSERT INTO replacements VALUES (?, ?)", job, id).exec();
  replace_same_code(*database_, job);
}

std::size_t Store::import_plans(Job& job, const PlanSet& set) {
  if (set.target.empty() || set.llvm_version.empty()) {
    throw Error("the plans must name their target and their version of LLVM");
  }
  std::vector<Model> models = models_in(set);
  const Lock lock(mutex_);
  require_writable();
  SQLite::Transaction transaction(*database_);
  std::map<std::string, std::string> own_ids;
  PlanChange change;
  for (const CompilePlans& plans : set.compiles) {
    const std::string flags = flags_key_of_text(plans.flags);
    if (!own_ids.contains(plans.project)) {
      const auto named = std::ranges::find(set.projects, plans.project, &Project::id);
      if (!plans.project.empty() && named == set.projects.end())
        throw Error("the plans name a project that they do not describe");
      const Project project = plans.project.empty() ? project_of_upload(job, set) : *named;
      if (project.landmarks.size() > Project::kMostLandmarks)
        throw TooMuch("a project may have {} landmarks", Project::kMostLandmarks);
      own_ids[plans.project] = enrol_project(*database_, project);
      job.project += (job.project.empty() ? "" : ", ") + printable(project.label);
    }
    if (!plans.withdrawn.empty()) {
      for (const StoredOverride& each : overrides_where(
               *database_, "served AND target = ? AND project = ? AND compiler = ? AND flags = ?",
               set.target, own_ids[plans.project], plans.compiler + ' ' + set.llvm_version,
               flags)) {
        const auto found = plans.withdrawn.find(each);
        if (found != plans.withdrawn.end() && found->second == each.value)
          change.withdrawn.insert(each.id);
      }
    }
    for (const auto& [key, value] : plans.plan) {
      check_override(key, value);
      if (key.layer == Layer::kModel || key.fingerprint.empty()) {
        throw Error("a program's override must name a file or function, and its fingerprint");
      }
      change.added.push_back({{key, value},
                              0,
                              0,
                              own_ids[plans.project],
                              set.target,
                              plans.compiler + ' ' + set.llvm_version,
                              flags});
    }
  }
  job.id = write_job(job);
  apply(job.id, change);
  for (Model& model : models) model.version = job.id;
  insert_models(models);
  const std::int64_t lost = number_from(prepare(*database_,
                                                fmt::format(R"sql(
    SELECT count(*) FROM (
      SELECT project, compiler, flags, {0} FROM overrides JOIN replacements ON id = override
        WHERE replacements.job = ?1
      EXCEPT SELECT project, compiler, flags, {0} FROM overrides WHERE job = ?1))sql",
                                                            kOverrideColumns),
                                                job.id));
  commit_change(job.id, transaction);
  return lost;
}

std::int64_t Store::roll_back(std::int64_t wanted) {
  const Lock lock(mutex_);
  require_writable();
  SQLite::Transaction transaction(*database_);
  const std::int64_t job = number_from(prepare(*database_, kLatestChange, wanted));
  if (job == 0)
    throw Error(
        "{} to roll back; see `truecost history`",
        wanted == 0 ? "there is no plan or model" : fmt::format("job {} has nothing", wanted));
  require_none_later(*database_, job);
  prepare(*database_, "INSERT INTO rollbacks SELECT ?, 1 + ifnull(max(number), 0) FROM rollbacks",
          job)
      .exec();
  commit_change(job, transaction);
  return job;
}

void Store::undo_rollback(std::int64_t job) {
  const Lock lock(mutex_);
  require_writable();
  SQLite::Transaction transaction(*database_);
  if (prepare(*database_, "DELETE FROM rollbacks WHERE job = ?", job).exec() == 0)
    throw Error("job {} is not rolled back; see `truecost history`", job);
  if (const Job record = read_job_row(*database_, job);
      record.tune && !record.tune->accepted && !overrides_where(*database_, "job = ?", job).empty())
    throw Error("job {} rolled itself back: {}", job, record.tune->verdict);
  require_none_later(*database_, job);
  // Another rollback may have brought back an older plan for its code.
  replace_same_code(*database_, job);
  commit_change(job, transaction);
}

void Store::commit_change(std::int64_t job, SQLite::Transaction& transaction) {
  prepare(*database_, fmt::format("{}{}", kServeStandingOverrides, kTouchedByJob), job).exec();
  std::vector<std::filesystem::path> stamps;
  auto files = prepare(
      *database_,
      fmt::format("SELECT DISTINCT compiler, flags, unit FROM overrides WHERE {}", kTouchedByJob),
      job);
  while (files.executeStep()) {
    const auto text = [&](int column) { return files.getColumn(column).getString(); };
    stamps.push_back(stamps_.of_plans(text(0), text(1), text(2)));
  }
  if (number_from(prepare(
          *database_, "SELECT count(*) FROM models WHERE job = ? AND record ->> 'accepted'", job)) >
      0) {
    database_->exec(kServeLatestModels);
    stamps.push_back(stamps_.of_models());
  }
  // Should we die before the end, neither wrappers nor build tools may go on trusting their files.
  stamps_.write_generation("");
  std::ranges::for_each(stamps, PlanStamps::touch);
  transaction.commit();
  announce();
  std::ranges::for_each(stamps, PlanStamps::touch);
}

void Store::announce() {
  served_->forget();
  served_counts_.reset();
  auto generation = prepare(*database_, kGeneration);
  generation.executeStep();
  stamps_.write_generation(generation.getColumn(0).getString());
}

}  // namespace truecost
