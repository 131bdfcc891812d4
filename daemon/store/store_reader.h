// The store's read side, which reports use with no daemon, also while a job is writing.
#pragma once

#include <truecost/v1/job.pb.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/plan.h"

namespace SQLite {
class Database;
}

namespace truecost {

struct ServedOverride {
  std::int64_t job = 0;
  std::string target;
  /// Such as "clang 22.1.8".
  std::string compiler;
  std::string flags;
  Lever lever;
  int value = 0;
};

struct ServedModel {
  std::string llvm_version;
  Plan plan;
};

/// A job that changed what is served.
struct Change {
  v1::Job job;
  int models = 0;
  int overrides = 0;
  /// How many of both still are.
  int served = 0;
  bool rolled_back = false;
};

class StoreReader {
 public:
  /// Throws Error when the file is missing, is not our database, or is from a newer version. It
  /// never changes the file.
  explicit StoreReader(const std::filesystem::path& file);
  ~StoreReader();

  /// Oldest first.
  [[nodiscard]] std::vector<v1::Job> jobs() const;
  /// How many of a job's candidate builds ended in each way.
  [[nodiscard]] std::map<std::string, int> trial_outcomes(std::int64_t job) const;

  /// All oldest first. The last two need a database that the daemon has migrated.
  [[nodiscard]] std::vector<ServedOverride> served_overrides() const;
  [[nodiscard]] std::vector<ServedModel> served_models(const std::string& target) const;
  [[nodiscard]] std::vector<Change> history() const;

 private:
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace truecost
