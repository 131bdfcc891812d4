// Tells whether a file has changed.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace truecost {

/// What a write changes. It follows links, and is all zero for a missing file.
struct FileStatus {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::chrono::nanoseconds modified{};
  /// Unlike `modified`, no program can set this back.
  std::chrono::nanoseconds changed{};
  bool regular = false;

  static FileStatus of(const std::filesystem::path& file);
  bool operator==(const FileStatus&) const = default;
};

struct FileState {
  FileStatus status;
  /// Of a regular file that is not too large to read in passing.
  std::optional<std::uint64_t> digest;

  static FileState of(const std::filesystem::path& file);
  /// Without a digest it goes by the date.
  [[nodiscard]] bool has_same_contents(const FileState& other) const;
};

}  // namespace truecost
