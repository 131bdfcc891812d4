// Changes what the store serves without measuring: imports and rollbacks.
#include <SQLiteCpp/Transaction.h>

#include <algorithm>

#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "support/error.h"

namespace truecost {
namespace {

std::vector<Publication> publications_in(const PlanSet& set) {
  std::vector<Publication> all;
  for (const CompilePlans& plans : set.compiles) {
    Publication& publication = all.emplace_back(Publication{.plan = plans.plan});
    publication.compile.compiler = plans.compiler + ' ' + set.llvm_version;
    publication.compile.codegen_flags.push_back(plans.flags);
    for (const auto& [key, value] : publication.plan) {
      check_override(key, value);
      if (key.layer == Layer::kModel || key.fingerprint.empty()) {
        throw Error("a program's override must name a file or function, and its fingerprint");
      }
      publication.fingerprints.insert(key.fingerprint);
    }
  }
  return all;
}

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

/// 0 where the query gives no row, or NULL.
std::int64_t job_from(SQLite::Statement query) {
  return query.executeStep() ? query.getColumn(0).getInt64() : 0;
}

constexpr const char* kStandingChanges = R"sql(
  SELECT max(job) FROM (
    SELECT job FROM overrides UNION SELECT job FROM models WHERE record ->> 'accepted')
  WHERE job NOT IN rollbacks AND ?1 IN (0, job))sql";

// Bringing back what a job replaced must not mix it with a later plan for the same code.
constexpr const char* kLaterJobInTheWay = R"sql(
  SELECT max(later) FROM (
    SELECT replaced_by AS later FROM overrides WHERE job = ?1
    UNION SELECT new.job FROM overrides AS old
      JOIN overrides AS new USING (target, unit, compiler, flags)
      WHERE old.replaced_by = ?1 AND new.replaced_by IS NULL AND new.job > ?1
        AND (unit != '' OR old.function = new.function)))sql";

constexpr const char* kServeLatestModels = R"sql(
  UPDATE models SET served = rowid IN (
    SELECT max(rowid) FROM models WHERE record ->> 'accepted' AND job NOT IN rollbacks
    GROUP BY target, llvm_version, isa))sql";

// The time of the latest change tells this store from any other.
constexpr const char* kRevision = R"sql(
  SELECT json_array(
    (SELECT count(*) FROM rollbacks), (SELECT count(*) FROM models), (SELECT count(*) FROM overrides),
    (SELECT json_array(id, record -> 'created_unix_seconds') FROM jobs WHERE id = (
      SELECT max(job) FROM (SELECT job FROM overrides UNION ALL SELECT job FROM models))))
    || ifnull((SELECT group_concat(DISTINCT unit) FROM overrides WHERE replaced_by IS NULL), ''))sql";

}  // namespace

void Store::import_plans(Job& job, const PlanSet& set) {
  if (set.target.empty() || set.llvm_version.empty()) {
    throw Error("the plans must name their target and their version of LLVM");
  }
  const std::vector<Publication> publications = publications_in(set);
  auto models = models_in(set);
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  insert_job(job);
  insert_overrides(job.id, set.target, publications);
  for (Model& model : models) model.version = job.id;
  insert_models(models);
  const Stamps stamps = begin_change(job.id);
  transaction.commit();
  announce(stamps);
}

std::int64_t Store::roll_back(std::int64_t wanted) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  const std::int64_t job = job_from(prepare(*database_, kStandingChanges, wanted));
  if (job == 0) {
    throw Error(
        "{} to roll back; see `truecost history`",
        wanted == 0 ? "there is no plan or model" : fmt::format("job {} has nothing", wanted));
  }
  if (const std::int64_t later = job_from(prepare(*database_, kLaterJobInTheWay, job))) {
    throw Error("job {} has since changed the same code; roll that back first", later);
  }
  const Stamps stamps = begin_change(job);
  prepare(*database_, "INSERT INTO rollbacks VALUES (?)", job).exec();
  prepare(
      *database_,
      "UPDATE overrides SET replaced_by = iif(job = ?1, ?1, NULL) WHERE ?1 IN (job, replaced_by)",
      job)
      .exec();
  database_->exec(kServeLatestModels);
  transaction.commit();
  announce(stamps);
  return job;
}

Store::Stamps Store::begin_change(std::int64_t job) const {
  // Should we die before announce, neither wrappers nor build tools may go on trusting their files.
  stamps_.write_revision("");
  Stamps all;
  auto query = prepare(
      *database_,
      "SELECT DISTINCT compiler, flags, unit FROM overrides WHERE ? IN (job, replaced_by)", job);
  while (query.executeStep()) {
    const auto text = [&](int column) { return query.getColumn(column).getString(); };
    all.push_back(stamps_.of_plans(text(0), text(1), text(2)));
  }
  if (job_from(prepare(*database_, "SELECT job FROM models WHERE job = ? AND served", job)) != 0) {
    all.push_back(stamps_.of_models());
  }
  std::ranges::for_each(all, PlanStamps::touch);
  return all;
}

void Store::announce(const Stamps& stamps) {
  served_->forget();
  served_counts_.reset();
  auto revision = prepare(*database_, kRevision);
  revision.executeStep();
  stamps_.write_revision(revision.getColumn(0).getString());
  std::ranges::for_each(stamps, PlanStamps::touch);
}

}  // namespace truecost
