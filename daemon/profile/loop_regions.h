// The loop nests of a function that has several hot ones. Each is a region of its own, so that one
// trial can carry a candidate in each.
//
// A part is a set of source lines, which its loops keep however they are transformed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/binary/source_lines.h"
#include "daemon/profile/program.h"

namespace truecost {

class LoopRegions {
 public:
  LoopRegions() = default;
  /// From a watched build with samples. They are numbered after the functions.
  LoopRegions(const Program& baseline, const std::vector<Region>& functions);

  [[nodiscard]] std::size_t size() const { return owners_.size(); }
  /// The region itself, unless it is a part.
  [[nodiscard]] std::size_t function_of(std::size_t region) const;
  [[nodiscard]] std::optional<std::size_t> part_of(std::size_t function, const SiteLog& site) const;

  /// Names each part's code by what was decided in it, and by the settings for all its function.
  [[nodiscard]] Codes codes(const Program::Logs& logs, const Plan& plan) const;
  /// Where each part's code is in a watched build.
  [[nodiscard]] std::vector<Program::Stretches> locate(const Snapshot& snapshot) const;

 private:
  struct Function {
    Region region;
    std::map<SourceLine, std::size_t> part_by_line;
  };

  void split(const Program& baseline, std::size_t function, const SourceLines& tables);

  std::vector<Function> functions_;
  std::vector<std::size_t> owners_;
};

}  // namespace truecost
