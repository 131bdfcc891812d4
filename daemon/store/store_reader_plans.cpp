// The reader's view of what is served, and of how that came about.
#include <fmt/core.h>

#include "daemon/store/statements.h"
#include "daemon/store/store_reader.h"
#include "proto/marshal/marshal.h"

namespace truecost {

std::vector<ServedOverride> StoreReader::served_overrides() const {
  auto query = prepare(*database_, fmt::format("SELECT {}, job, target, compiler, flags FROM "
                                               "overrides WHERE replaced_by IS NULL ORDER BY job",
                                               kOverrideColumns));
  std::vector<ServedOverride> all;
  while (query.executeStep()) {
    auto [key, value] = read_override(query);
    all.push_back({{std::move(key), value},
                   query.getColumn("job").getInt64(),
                   query.getColumn("target").getString(),
                   query.getColumn("compiler").getString(),
                   query.getColumn("flags").getString()});
  }
  return all;
}

std::vector<ServedModel> StoreReader::served_models(const std::string& target) const {
  auto query = prepare(
      *database_, "SELECT llvm_version, plan FROM models WHERE served AND target = ? ORDER BY job",
      target);
  std::vector<ServedModel> all;
  while (query.executeStep()) {
    all.push_back({query.getColumn(0).getString(),
                   from_json<PluginPlan>(query.getColumn(1).getString()).overrides});
  }
  return all;
}

std::vector<Change> StoreReader::history() const {
  auto query = prepare(*database_, R"sql(
    SELECT record, sum(is_model), count(*) - sum(is_model), sum(served), id IN rollbacks
    FROM jobs JOIN (
      SELECT job, 0 AS is_model, replaced_by IS NULL AS served FROM overrides
      UNION ALL SELECT job, 1, served FROM models WHERE record ->> 'accepted') ON job = id
    GROUP BY id ORDER BY id)sql");
  std::vector<Change> all;
  while (query.executeStep()) {
    all.push_back({.job = from_json<Job>(query.getColumn(0).getString()),
                   .models = query.getColumn(1).getInt(),
                   .overrides = query.getColumn(2).getInt(),
                   .served = query.getColumn(3).getInt(),
                   .rolled_back = query.getColumn(4).getInt() != 0});
  }
  return all;
}

}  // namespace truecost
