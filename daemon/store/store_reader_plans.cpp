// The reader's view of what is served, and of how that came about.
#include <fmt/format.h>

#include "daemon/store/rows.h"
#include "daemon/store/statements.h"
#include "daemon/store/store_reader.h"
#include "proto/marshal/marshal.h"

namespace truecost {

std::vector<StoredOverride> StoreReader::overrides() const {
  return overrides_where(*database_, "TRUE ORDER BY id");
}

std::vector<Project> StoreReader::projects() const { return read_projects(*database_); }

std::string StoreReader::project_with(const Marks& marks) const {
  return project_with_marks(*database_, marks);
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

Plan StoreReader::model_of(std::int64_t job) const {
  Plan all;
  for (auto query = prepare(*database_, "SELECT plan FROM models WHERE job = ?", job);
       query.executeStep();)
    all.merge(from_json<PluginPlan>(query.getColumn(0).getString()).overrides);
  return all;
}

std::vector<Revision> StoreReader::history() const {
  auto query = prepare(*database_, R"sql(
    SELECT job, sum(model), sum(added), sum(replaced), sum(served), number, project FROM (
      SELECT job, 0 AS model, 1 AS added, 0 AS replaced, served, project FROM overrides
      UNION ALL SELECT replacements.job, 0, 0, 1, 0, project FROM replacements JOIN overrides ON id = override
      UNION ALL SELECT job, 1, 0, 0, served, NULL FROM models WHERE record ->> 'accepted')
    LEFT JOIN rollbacks USING (job) GROUP BY job, project ORDER BY job)sql");
  std::vector<Revision> all;
  while (query.executeStep()) {
    const auto count = [&](int column) { return query.getColumn(column).getInt(); };
    if (all.empty() || all.back().job.id != count(0))
      all.push_back({.job = job(count(0)), .rollback = count(5)});
    Revision& revision = all.back();
    revision.models += count(1);
    revision.overrides += count(2);
    revision.replaced += count(3);
    revision.served += count(4);
    if (!query.isColumnNull(6)) revision.projects.insert(query.getColumn(6).getString());
  }
  return all;
}

}  // namespace truecost
