// What a search needs from the world: to build a plan, and to run a build.
//
// A region is a hot function, or one of several hot parts of one, numbered from 0. One more,
// numbered last, is the whole program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/plan/plan.h"
#include "support/seconds.h"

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

  [[nodiscard]] double total() const { return regions.back(); }
};

/// Builds whose runs are compared with each other.
using Block = std::vector<BuildPtr>;
using BlockCosts = std::vector<std::optional<Costs>>;

/// A knob that a region's code depended on.
struct Offer {
  OverrideKey key;
  std::optional<int> current;
  /// The part of the region's time that it bears on.
  double weight = 1;
  std::vector<int> flipping_values;
};

class Lab {
 public:
  /// The most builds in a block.
  static constexpr std::size_t kMostAtOnce = 6;

  virtual ~Lab() = default;

  /// The region itself, unless it is a part.
  [[nodiscard]] virtual std::size_t function_of(std::size_t region) const { return region; }

  /// These will be built next, so they can be compiled side by side.
  virtual void prepare(const std::vector<Plan>& plans) = 0;
  /// Null when the build fails or breaks a limit.
  virtual BuildPtr build(const Plan& plan) = 0;
  /// Like build, but slower, and the result can be asked for its offers.
  virtual BuildPtr build_watched(const Plan& plan) = 0;
  /// For each region but the last. The build's runs so far sharpen the weights.
  virtual std::vector<std::vector<Offer>> offers(const Build& watched) = 0;
  /// The codes that each plan would give, found for less than a build costs. A region's code is
  /// empty where that cannot be told.
  virtual std::vector<Codes> preview(const std::vector<Plan>& plans) = 0;
  /// How many plans are prepared or previewed at once.
  [[nodiscard]] virtual std::size_t width() const = 0;

  /// Nothing when the run crashes, hangs or gives other results than the baseline.
  virtual std::optional<Costs> run(const Build& build) = 0;
  /// Runs each block's builds, in their order or all at once.
  virtual std::vector<BlockCosts> run_blocks(const std::vector<Block>& blocks) {
    std::vector<BlockCosts> all;
    for (const Block& block : blocks) {
      BlockCosts& costs = all.emplace_back();
      for (const BuildPtr& build : block) costs.push_back(run(*build));
    }
    return all;
  }
  /// A block's builds run at once, so that the machine's drift and bursts fall on all alike.
  [[nodiscard]] virtual bool runs_together() const { return false; }
  /// The most blocks that are given to run_blocks. They take as long as one, each on its own core.
  [[nodiscard]] virtual std::size_t lanes() const { return 1; }
  /// Runs the commands that are checked and not timed.
  virtual bool passes_checks(const Build& build) = 0;

  [[nodiscard]] virtual Seconds time_left() const = 0;
  [[nodiscard]] virtual Seconds typical_build() const = 0;
  /// Of a build with no shortcut.
  [[nodiscard]] virtual Seconds full_build() const = 0;
  [[nodiscard]] virtual Seconds typical_run() const = 0;
  virtual void announce_best(const Plan& plan, double speedup) = 0;
};

}  // namespace truecost
