#include "daemon/store/served_plans.h"

#include "daemon/store/read_connection.h"
#include "daemon/store/rows.h"
#include "daemon/store/statements.h"
#include "proto/marshal/marshal.h"
#include "support/files.h"

namespace truecost {

ServedPlans::ServedPlans(const std::filesystem::path& database) { open(database); }

ServedPlans::~ServedPlans() = default;

void ServedPlans::open(const std::filesystem::path& database) {
  auto connection = open_for_reading(database, /*for_several_threads=*/false);
  connection->exec("PRAGMA cache_size = -49152");  // 48 MB
  const Lock lock(mutex_);
  overrides_ = std::make_unique<SQLite::Statement>(
      *connection, fmt::format("SELECT {}, project FROM overrides WHERE served AND target = ? AND "
                               "compiler = ? AND flags = ? AND unit = ?",
                               kOverrideColumns));
  ways_ = std::make_unique<SQLite::Statement>(
      *connection,
      "SELECT compiler || ' ' || flags FROM overrides WHERE served AND target = ? AND "
      "unit = ? AND project = ? LIMIT 1");
  database_ = std::move(connection);
}

ServedPlans::PlansByProject ServedPlans::read(const PlanRequest& request, const std::string& unit) {
  overrides_->reset();
  SQLite::bind(*overrides_, request.target, request.compile.compiler,
               flags_key(request.compile.codegen_flags), unit);
  PlansByProject plans;
  while (overrides_->executeStep())
    plans[overrides_->getColumn(12).getString()].insert(read_override(*overrides_));
  return plans;
}

// They belong to no one file, so every compile needs them.
const ServedPlans::PlansByProject& ServedPlans::templates(const PlanRequest& request) {
  static const PlansByProject none;
  const std::array key = {request.target, request.compile.compiler,
                          flags_key(request.compile.codegen_flags)};
  if (const auto known = templates_.find(key); known != templates_.end()) return known->second;
  PlansByProject plans = read(request, "");
  return plans.empty() ? none : templates_[key] = std::move(plans);
}

std::string ServedPlans::other_way_for(const PlanRequest& request, const std::string& project) {
  std::string way;
  for (const Source& source : request.compile.sources) {
    SQLite::bind(*ways_, request.target, source.unit, project);
    if (!source.unit.empty() && ways_->executeStep()) way = ways_->getColumn(0).getString();
    ways_->reset();
  }
  return way;
}

PlanAnswer ServedPlans::plan(const PlanRequest& request) {
  const Lock lock(mutex_);
  PlansByProject of_files;
  for (const Source& source : request.compile.sources) {
    if (source.unit.empty()) continue;
    for (auto& [project, plan] : read(request, source.unit)) of_files[project].merge(plan);
  }
  const PlansByProject& of_templates = templates(request);

  PlanAnswer answer{.projects = request.projects};
  if (std::string own = project_with_marks(*database_, request.marks); !own.empty()) {
    if (!of_files.contains(own)) answer.made_for = other_way_for(request, own);
    answer.projects = {std::move(own)};
  }
  if (answer.projects.empty()) {
    const auto add_candidate = [&](const std::string& id) {
      if (!projects_.contains(id))
        projects_[id] = read_project(*database_, id, /*with_marks=*/false);
      // A caller with no marks has no folder to look for landmarks in.
      if (!request.marks.empty()) answer.candidates.push_back(projects_[id]);
    };
    for (const auto& [project, plan] : of_files)
      add_candidate(*answer.projects.insert(project).first);
    for (const auto& [project, plan] : of_templates) {
      if (!of_files.contains(project)) add_candidate(project);
    }
  }
  for (const std::string& project : answer.projects) {
    if (const auto found = of_templates.find(project); found != of_templates.end()) {
      // A copy takes no comparisons.
      Plan copy = found->second;
      copy.merge(answer.plan.overrides);
      answer.plan.overrides = std::move(copy);
    }
    for (const auto& entry : of_files[project]) answer.add(entry, request.compile);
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

PlanVersions ServedPlans::versions(const std::string& target, const std::string& known) {
  const Lock lock(mutex_);
  const auto text_of = [](SQLite::Statement query) {
    query.executeStep();
    return query.getColumn(0).getString();
  };
  if (version_.empty()) version_ = digest(text_of(prepare(*database_, kGeneration)));
  PlanVersions all{.version = version_};
  if (known == version_) return all;
  auto files = prepare(*database_, R"sql(
    SELECT compiler, flags, unit, count(*) || ' ' || sum(id) || ' ' || total(value) FROM overrides
    WHERE served AND target = ? GROUP BY unit, compiler, flags)sql",
                       target);
  while (files.executeStep()) {
    const auto text = [&](int column) { return files.getColumn(column).getString(); };
    all.files.insert({text(0), text(1), text(2), text(3)});
  }
  all.models = text_of(prepare(
      *database_, "SELECT group_concat(job) FROM models WHERE served AND target = ?", target));
  return all;
}

std::vector<StoredOverride> ServedPlans::after(std::int64_t id, const std::string& target,
                                               int most) {
  const Lock lock(mutex_);
  return overrides_where(*database_, "id > ? AND +served AND +target = ? ORDER BY id LIMIT ?", id,
                         target, most);
}

std::vector<StoredOverride> ServedPlans::of_project(const std::string& project,
                                                    const std::string& target) {
  const Lock lock(mutex_);
  return overrides_where(*database_, "served AND target = ? AND project = ?", target, project);
}

std::string ServedPlans::project_with(const Marks& marks) {
  const Lock lock(mutex_);
  return project_with_marks(*database_, marks);
}

std::vector<Project> ServedPlans::projects() {
  const Lock lock(mutex_);
  return read_projects(*database_);
}

void ServedPlans::forget() {
  const Lock lock(mutex_);
  version_.clear();
  projects_.clear();
  templates_.clear();
  models_.clear();
}

}  // namespace truecost
