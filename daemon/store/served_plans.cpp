#include "daemon/store/served_plans.h"

#include <set>

#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"

namespace truecost {

ServedPlans::ServedPlans(const std::filesystem::path& database)
    : database_(std::make_unique<SQLite::Database>(
          database.string(), SQLite::OPEN_READONLY | SQLite::OPEN_NOMUTEX, kBusyMilliseconds)),
      overrides_(std::make_unique<SQLite::Statement>(
          *database_, fmt::format("SELECT {} FROM overrides WHERE replaced_by IS NULL AND target = "
                                  "? AND compiler = ? AND flags = ? AND unit = ?",
                                  kOverrideColumns))) {
  database_->exec("PRAGMA cache_size = -49152");  // 48 MB
}

ServedPlans::~ServedPlans() = default;

PlanAnswer ServedPlans::plan(const std::string& target, const CompileKey& compile) {
  // Templates and inline functions belong to no one file.
  std::set<std::string> units = {""};
  for (const Source& source : compile.sources) units.insert(source.unit);
  PlanAnswer answer;
  const Lock lock(mutex_);
  for (const std::string& unit : units) {
    overrides_->reset();
    SQLite::bind(*overrides_, target, compile.compiler, flags_key(compile.codegen_flags), unit);
    while (overrides_->executeStep()) answer.add(read_override(*overrides_), compile);
  }
  return answer;
}

Plan ServedPlans::model(const std::string& target, const CompileKey& compile) {
  if (compile.without_model) return {};
  const std::int64_t job = compile.model_version;
  const auto key = job == 0 ? std::tuple(target, llvm_version_of(compile.compiler), job)
                            : std::tuple(std::string(), std::string(), job);
  const Lock lock(mutex_);
  if (const auto known = models_.find(key); known != models_.end()) return known->second;
  auto query = prepare(*database_,
                       "SELECT plan FROM models WHERE iif(?1 = 0, served AND target = ?2 AND "
                       "llvm_version = ?3, job = ?1)",
                       job, target, std::get<1>(key));
  Plan plan;
  while (query.executeStep())
    plan.merge(from_json<PluginPlan>(query.getColumn(0).getString()).overrides);
  if (!plan.empty()) return models_[key] = plan;
  if (job != 0)
    throw Error("TRUECOST_MODEL names job {}, which made no model; see `truecost jobs`", job);
  return {};
}

std::vector<ListedOverride> ServedPlans::after(std::int64_t row, const std::string& target,
                                               int most) {
  const Lock lock(mutex_);
  auto query =
      prepare(*database_,
              fmt::format("SELECT {}, job, compiler, flags, rowid FROM overrides NOT INDEXED WHERE "
                          "rowid > ? AND replaced_by IS NULL AND target = ? ORDER BY rowid LIMIT ?",
                          kOverrideColumns),
              row, target, most);
  std::vector<ListedOverride> all;
  while (query.executeStep()) {
    const auto [key, value] = read_override(query);
    all.push_back({{key, value},
                   query.getColumn("rowid").getInt64(),
                   query.getColumn("job").getInt64(),
                   query.getColumn("compiler").getString(),
                   query.getColumn("flags").getString()});
  }
  return all;
}

void ServedPlans::forget() {
  const Lock lock(mutex_);
  models_.clear();
}

}  // namespace truecost
