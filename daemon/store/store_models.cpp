// The store's cost models, and the decisions that lead to them.
#include <SQLiteCpp/Transaction.h>

#include <cmath>

#include "daemon/store/statements.h"
#include "daemon/store/store.h"
#include "proto/marshal/marshal.h"

namespace truecost {

void Store::insert_decision(std::int64_t job, const std::string& target, const std::string& program,
                            const MeasuredDecision& decision) {
  const auto& [knob, match, value] = decision.setting;
  if (!std::isfinite(decision.gain + decision.error + decision.share)) return;
  prepare(*database_, "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", job, target,
          program, std::string(knob->name), match.transform, match.type, value, decision.gain,
          decision.error, decision.share, to_text(decision.features))
      .exec();
}

void Store::add_decisions(std::int64_t job, const std::string& target,
                          const std::vector<MeasuredDecision>& all) {
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  for (const MeasuredDecision& decision : all)
    insert_decision(job, target, decision.program, decision);
  transaction.commit();
}

std::vector<MeasuredDecision> Store::decisions(const std::string& target, int most) {
  const Lock lock(mutex_);
  auto query = prepare(
      *database_,
      "SELECT program, knob, transform, type, value, features, gain, error, share FROM decisions "
      "WHERE target = ? ORDER BY rowid DESC LIMIT ?",
      target, most);
  const auto text = [&](int column) { return query.getColumn(column).getString(); };
  const auto number = [&](int column) { return query.getColumn(column).getDouble(); };
  std::vector<MeasuredDecision> all;
  while (query.executeStep()) {
    const Knob* knob = find_knob(text(1));
    if (knob == nullptr) continue;
    all.push_back({text(0),
                   {*knob, {.transform = text(2), .type = text(3)}, query.getColumn(4).getInt()},
                   parse_features(text(5)),
                   number(6),
                   number(7),
                   number(8)});
  }
  return all;
}

std::vector<Belief> Store::beliefs(const std::string& target) {
  const Lock lock(mutex_);
  auto query = prepare(*database_, R"sql(
    SELECT json_object('beliefs', record -> 'beliefs') FROM models
    WHERE target = ? AND record -> 'beliefs' NOT NULL AND job NOT IN (SELECT job FROM rollbacks)
    ORDER BY rowid DESC LIMIT 1)sql",
                       target);
  return query.executeStep() ? from_json<Model>(query.getColumn(0).getString()).beliefs
                             : std::vector<Belief>();
}

void Store::publish_models(const Job& job) {
  const auto& models = job.calibrate->models;
  const Lock lock(mutex_);
  SQLite::Transaction transaction(*database_);
  write_job(job);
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
