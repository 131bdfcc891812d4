// The reader's view of what went into a job's result.

#include "daemon/store/statements.h"
#include "daemon/store/store_reader.h"
#include "proto/marshal/marshal.h"

namespace truecost {

std::map<std::string, int> StoreReader::trial_outcomes(std::int64_t job) const {
  const Lock lock(long_read_);
  auto query = prepare(
      *database_,
      "SELECT outcome, count(*) FROM trials WHERE job = ? AND outcome != 'baseline' GROUP BY 1",
      job);
  std::map<std::string, int> counts;
  while (query.executeStep()) counts[query.getColumn(0).getString()] = query.getColumn(1).getInt();
  return counts;
}

std::vector<TriedSetting> StoreReader::tried_settings(std::int64_t job) const {
  const Lock lock(long_read_);
  auto query = prepare(*database_,
                       "SELECT setting, outcome, speedup, error FROM attempts WHERE job = ?", job);
  std::vector<TriedSetting> all;
  while (query.executeStep()) {
    TriedSetting& tried = all.emplace_back(query.getColumn(0).getString(),
                                           static_cast<Outcome>(query.getColumn(1).getInt()));
    if (!query.isColumnNull(2)) tried.speedup = query.getColumn(2).getDouble();
    tried.error = query.getColumn(3).getDouble();
  }
  return all;
}

std::vector<Finding> StoreReader::trials_over_limits(std::int64_t job) const {
  const Lock lock(long_read_);
  auto query = prepare(*database_, R"sql(
    SELECT json_object('outcome', outcome, 'detail', detail, 'plan', json(plan))
    FROM trials WHERE job = ? AND outcome GLOB 'too-*')sql",
                       job);
  std::vector<Finding> all;
  while (query.executeStep()) all.push_back(from_json<Finding>(query.getColumn(0).getString()));
  return all;
}

std::vector<FunctionMention> StoreReader::hot_functions(std::int64_t id) const {
  std::vector<FunctionMention> all;
  if (const Job found = job(id); found.tune) {
    for (const HotFunction& function : found.tune->functions)
      all.push_back({function.name, function.symbol, function.unit});
  }
  return all;
}

std::optional<Evidence> StoreReader::evidence(std::int64_t job, const std::string& unit,
                                              const std::string& symbol) const {
  auto query = prepare(
      *database_, "SELECT record FROM evidence WHERE job = ? AND symbol = ? AND ? IN ('', unit)",
      job, symbol, unit);
  if (!query.executeStep()) return std::nullopt;
  try {
    return from_bytes<Evidence>(query.getColumn(0).getString());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace truecost
