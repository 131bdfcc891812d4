// Finds the source lines behind a place in a linked program or shared library.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "models/records/compile_log.h"

namespace truecost {

/// For one thread at a time. It keeps nothing of the file open.
class SourceLines {
 public:
  /// Throws Error unless it is an ELF file.
  explicit SourceLines(const std::filesystem::path& image);
  ~SourceLines();
  SourceLines(SourceLines&&) noexcept;

  /// The innermost inlined frame first. Empty without debug information.
  [[nodiscard]] std::vector<SourceLine> at(std::uint64_t file_offset) const;
  /// The offsets within a stretch of code at which the line changes.
  [[nodiscard]] std::vector<std::uint64_t> changes_in(std::uint64_t file_offset,
                                                      std::uint64_t size) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace truecost
