// The store's read side, which reports use with no daemon, also while a job is writing.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "models/plan/plan.h"
#include "models/records/evidence.h"
#include "models/records/job.h"
#include "models/records/stored_override.h"
#include "models/search/experience.h"
#include "support/project.h"

namespace SQLite {
class Database;
}

namespace truecost {

struct ServedModel {
  std::string llvm_version;
  Plan plan;
};

/// What a job changed in what is served. It has the number of that job.
struct Revision {
  Job job;
  int models = 0;
  int overrides = 0;
  /// Earlier overrides that it replaced or withdrew.
  int replaced = 0;
  /// How many of its own models and overrides are served.
  int served = 0;
  /// 0 unless it is rolled back; the latest rollback has the highest.
  int rollback = 0;
  /// Those whose overrides it changed.
  std::set<std::string> projects;
};

/// What is empty or 0 selects all.
struct JobFilter {
  std::int64_t job = 0;
  /// A folder that the job ran in or under: its path, or its name.
  std::string project;
  std::string target;
  /// "clang", "22.1.8", or both.
  std::string compiler;
};

struct TriedSetting {
  /// Words such as "kernel:vectorize.width=8".
  std::string settings;
  Outcome outcome = Outcome::kNoGain;
  std::optional<double> speedup;
  /// The standard error of its logarithm; 0 where that is not known.
  double error = 0;
};

struct FunctionMention {
  std::string name;
  std::string symbol;
  std::string unit;

  auto operator<=>(const FunctionMention&) const = default;
};

/// Safe to call from several threads at once.
class StoreReader {
 public:
  /// Throws Error when the file is missing, is not our database, or is from a newer version. It
  /// never changes the file, and reads an older one through a migrated copy.
  explicit StoreReader(const std::filesystem::path& file);
  ~StoreReader();

  /// Writes the store as it is at this moment to a new file.
  void copy_to(const std::filesystem::path& file) const;

  /// Oldest first.
  [[nodiscard]] std::vector<Job> jobs() const;
  [[nodiscard]] std::vector<std::int64_t> job_ids(const JobFilter& filter) const;
  /// Throws Error for an unknown one.
  [[nodiscard]] Job job(std::int64_t id) const;

  /// How many of a job's candidate builds ended in each way.
  [[nodiscard]] std::map<std::string, int> trial_outcomes(std::int64_t job) const;
  [[nodiscard]] std::vector<TriedSetting> tried_settings(std::int64_t job) const;
  /// Those that took too long to compile, or gave too much code.
  [[nodiscard]] std::vector<Finding> trials_over_limits(std::int64_t job) const;
  [[nodiscard]] std::vector<FunctionMention> hot_functions(std::int64_t id) const;
  /// An empty unit matches any.
  [[nodiscard]] std::optional<Evidence> evidence(std::int64_t job, const std::string& unit,
                                                 const std::string& symbol) const;

  /// Empty if no project has any of the marks.
  [[nodiscard]] std::string project_with(const Marks& marks) const;
  /// All oldest first.
  [[nodiscard]] std::vector<Project> projects() const;
  /// Also those that are no longer served.
  [[nodiscard]] std::vector<StoredOverride> overrides() const;
  [[nodiscard]] std::vector<ServedModel> served_models(const std::string& target) const;
  [[nodiscard]] std::vector<Revision> history() const;
  /// Served or not.
  [[nodiscard]] Plan model_of(std::int64_t job) const;

 private:
  std::filesystem::path file_;
  std::unique_ptr<SQLite::Database> database_;
  /// Threads that took turns at SQLite's own lock, column by column, would mostly wait.
  mutable std::mutex long_read_;
};

}  // namespace truecost
