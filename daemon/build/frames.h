// The stack frames of the functions that a job's builds have compiled under a plan.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include "models/records/compile.h"

namespace truecost {

class Frames {
 public:
  /// A compile, and a patch for its object.
  using Patched = std::pair<const CompileReport*, std::filesystem::path>;

  /// Replaces what was known of that compile or link. The names in all files of a C++ project would
  /// take hundreds of megabytes, so without them it can only serve as a baseline.
  void update(const CompileReport& report, bool with_names);
  /// Adds the frames of a patch to that compile's, or with LTO to those of the baseline's link.
  void update(const Patched& function, const Frames& baseline);
  /// By symbol, describes each frame that has grown past the limits of models/plan/stack_frames.h.
  [[nodiscard]] std::map<std::string, std::string> overgrown(const Frames& baseline) const;

 private:
  using Files = std::vector<std::filesystem::path>;

  struct Listing {
    /// All by a hash of the symbol.
    std::map<std::size_t, std::uint64_t> bytes;
    std::set<std::size_t> recursive;
    std::map<std::size_t, std::string> names;

    void read(const std::filesystem::path& logs);
    void read_file(const std::filesystem::path& file);
  };

  /// By its sources and its outputs.
  std::map<std::pair<Files, Files>, Listing> by_command_;
};

}  // namespace truecost
