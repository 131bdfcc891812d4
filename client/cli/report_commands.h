// The commands that read the database alone. Each returns the exit status, or throws Error.
#pragma once

#include <filesystem>
#include <string>

#include "daemon/store/store_reader.h"

namespace truecost {

/// `truecost compare` found a loss.
inline constexpr int kExitRegression = 3;

/// Which jobs, of which database.
struct Selection {
  /// Empty: the daemon's.
  std::filesystem::path database;
  JobFilter filter;

  [[nodiscard]] std::filesystem::path file() const;
  /// Oldest first. Throws Error where a filter leaves none.
  [[nodiscard]] std::vector<std::int64_t> jobs(const StoreReader& store) const;
};

struct ReportOptions {
  std::string format = "text";
  /// For CSV; empty for the main one of the latest job.
  std::string table;
  /// So many of the latest jobs; 0 for the format's own number.
  std::size_t last = 0;
  /// Empty: standard output.
  std::filesystem::path output;
};
int write_report(const Selection& selection, const ReportOptions& options);

int explain_function(const Selection& selection, const std::string& name);

struct CompareOptions {
  /// Each a job, a target, or a compiler's version.
  std::string old_side;
  std::string new_side;
  double max_loss = 0;
  bool by_time = false;
  bool json = false;
};
int compare_jobs(const Selection& selection, const CompareOptions& options);

struct ReproduceOptions {
  /// With neither, the worst misprediction.
  std::string function;
  int finding = 0;
  std::filesystem::path folder = "reproducer";
};
int write_reproducer(const Selection& selection, const ReproduceOptions& options);

}  // namespace truecost
