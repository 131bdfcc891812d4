// Answers compiles, on a connection of its own, so that they never wait for a job's writes.
//
// Safe to call from any thread.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "models/records/compile.h"

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace truecost {

struct ListedOverride : Override {
  /// Rises from row to row.
  std::int64_t row = 0;
  std::int64_t job = 0;
  std::string compiler;
  std::string flags;
};

class ServedPlans {
 public:
  explicit ServedPlans(const std::filesystem::path& database);
  ~ServedPlans();

  /// The overrides of the compile's files, and those of templates and inline functions.
  PlanAnswer plan(const std::string& target, const CompileKey& compile);
  /// The overrides for all instruction sets; the plugin gives each function its own. Throws Error
  /// when the compile asks for a version that does not exist.
  Plan model(const std::string& target, const CompileKey& compile);
  std::vector<ListedOverride> after(std::int64_t row, const std::string& target, int most);

  /// After a change to what is served.
  void forget();

 private:
  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> database_;
  std::unique_ptr<SQLite::Statement> overrides_;
  /// By target, version of LLVM and job. Only those that exist, so that no caller can make it grow.
  std::map<std::tuple<std::string, std::string, std::int64_t>, Plan> models_;
};

}  // namespace truecost
