// A file that a run is expected to write.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace truecost {

class WrittenFile {
 public:
  explicit WrittenFile(std::filesystem::path path) : path_(std::move(path)) {}

  /// Call before a run. It removes the file only if an earlier run was seen to create it: one that
  /// was there before may be the user's input as well.
  void prepare();
  /// Nothing unless it was written since prepare(). Throws Error when it cannot be read, or is
  /// larger than 1 GiB.
  std::optional<std::string> read();

 private:
  std::filesystem::path path_;
  std::optional<std::chrono::nanoseconds> changed_before_run_;
  bool absent_before_run_ = false;
  bool created_by_run_ = false;
};

}  // namespace truecost
