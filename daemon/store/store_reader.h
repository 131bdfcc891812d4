// The store's read side, which reports use with no daemon, also while a job is writing.
#pragma once

#include <truecost/v1/job.pb.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace SQLite {
class Database;
}

namespace truecost {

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

 private:
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace truecost
