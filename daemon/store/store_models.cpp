// The store's cost models, and the experiments that lead to them.
#include <SQLiteCpp/Transaction.h>

#include "daemon/store/quoted_output.h"
#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "proto/marshal/marshal.h"

namespace truecost {

void Store::add_experiment(std::int64_t job, const ExperimentKey& key, ExperimentRecord record) {
  record.failure = without_quoted_output(record.failure);
  const std::string json = to_json(record);
  const Lock lock(mutex_);
  prepare(*database_, "INSERT INTO experiments VALUES (?, ?, ?, ?, NULL, ?)", job, key.target,
          key.march, key.digest, json)
      .exec();
}

std::optional<ExperimentRecord> Store::unfinished_experiment(const ExperimentKey& key) {
  const Lock lock(mutex_);
  auto query = prepare(*database_,
                       "SELECT record FROM experiments WHERE closed_by IS NULL AND target = ? AND "
                       "march = ? AND digest = ?",
                       key.target, key.march, key.digest);
  if (!query.executeStep()) return std::nullopt;
  return from_json<ExperimentRecord>(query.getColumn(0).getString());
}

void Store::publish_models(const Job& job) {
  const auto& models = job.calibrate->models;
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  write_job(job);
  for (const Model& model : models) {
    prepare(*database_,
            "UPDATE experiments SET closed_by = ? "
            "WHERE closed_by IS NULL AND target = ? AND march = ?",
            model.version, model.target, model.march)
        .exec();
  }
  insert_models(models);
  commit_change(job.id, transaction);
}

void Store::insert_models(const std::vector<Model>& models) {
  for (const Model& model : models) {
    prepare(*database_, "INSERT INTO models VALUES (?, ?, ?, ?, ?, ?, ?, ?)", model.version,
            model.target, model.llvm_version, model.march, model.isa, int{model.accepted},
            to_json(PluginPlan{model.plan}), to_json(model))
        .exec();
  }
}

std::vector<Model> Store::models(const ModelChoice& choice) {
  const Lock lock(mutex_);
  auto query =
      prepare(*database_, R"sql(
    SELECT record FROM models WHERE rowid IN (
      SELECT first_value(rowid) OVER (PARTITION BY llvm_version, march ORDER BY served DESC, job DESC)
      FROM models
      WHERE iif(?4 = 0, target = ?1 AND ?2 IN ('', llvm_version), job = ?4) AND ?3 IN ('', march))
    ORDER BY rowid)sql",
              choice.target, llvm_version_of(choice.compiler), choice.march, choice.version);
  std::vector<Model> found;
  while (query.executeStep()) found.push_back(from_json<Model>(query.getColumn(0).getString()));
  return found;
}

}  // namespace truecost
