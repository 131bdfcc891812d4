// Answers compiles, on a connection of its own, so that they never wait for a job's writes.
//
// Safe to call from any thread.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "models/records/compile.h"
#include "models/records/stored_override.h"

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace truecost {

class ServedPlans {
 public:
  explicit ServedPlans(const std::filesystem::path& database);
  ~ServedPlans();
  /// For a file that could not be written when it was opened.
  void open(const std::filesystem::path& database);

  /// Its project's overrides for the compile's files, and for templates and inline functions.
  PlanAnswer plan(const PlanRequest& request);
  /// The overrides for all instruction sets; the plugin gives each function its own. Throws Error
  /// when the compile asks for a version that does not exist.
  Plan model(const std::string& target, const CompileKey& compile);
  /// With `known` as their version, it has nothing else.
  PlanVersions versions(const std::string& target, const std::string& known);
  std::vector<StoredOverride> after(std::int64_t id, const std::string& target, int most);
  std::vector<StoredOverride> of_project(const std::string& project, const std::string& target);
  /// Empty if no project has any of the marks.
  std::string project_with(const Marks& marks);
  std::vector<Project> projects();

  /// After a change to what is served.
  void forget();

 private:
  using PlansByProject = std::map<std::string, Plan>;

  // These are called with the mutex held.
  PlansByProject read(const PlanRequest& request, const std::string& unit);
  const PlansByProject& templates(const PlanRequest& request);
  /// As in PlanAnswer.
  std::string other_way_for(const PlanRequest& request, const std::string& project);

  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  std::unique_ptr<SQLite::Statement> overrides_;
  std::unique_ptr<SQLite::Statement> ways_;
  /// Empty until it is asked for.
  std::string version_;
  // These hold only what exists, so that no caller can make them grow.
  std::map<std::string, Project> projects_;
  /// By target, compiler and flags.
  std::map<std::array<std::string, 3>, PlansByProject> templates_;
  /// By target, version of LLVM and job.
  std::map<std::tuple<std::string, std::string, std::int64_t>, Plan> models_;
};

}  // namespace truecost
