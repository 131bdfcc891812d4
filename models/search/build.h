// A built plan, and what its runs cost.
//
// A region is a hot function, or one of several hot loop nests in one, numbered from 0. One more,
// numbered last, is the whole program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/plan/plan.h"

namespace truecost {

/// For each region, a name for its optimized code; empty where the function is gone.
using Codes = std::vector<std::string>;

struct Build {
  std::int64_t id = 0;
  Plan plan;
  Codes codes;
  /// The same for two builds only if their programs hold the same machine code.
  std::uint64_t machine_code = 0;
};
/// The built program is kept for as long as a pointer to it is.
using BuildPtr = std::shared_ptr<const Build>;

/// One run of the workload, in units in which the baseline costs about 1.
struct Costs {
  /// All positive. The last is the total.
  std::vector<double> regions;
  /// For each timed command.
  std::vector<double> commands;
  /// The samples from which the regions' parts were told; 0 where they are exact.
  double samples = 0;
  /// Where the costs are cycles, the time that the run took; otherwise 0.
  double seconds = 0;

  [[nodiscard]] double total() const { return regions.back(); }
};

/// Builds whose runs are compared with each other.
using Block = std::vector<BuildPtr>;
using BlockCosts = std::vector<std::optional<Costs>>;

}  // namespace truecost
