// What a search needs from the world: to build a plan, to run a build, and to know its time.
#pragma once

#include "models/records/compile_log.h"
#include "models/search/build.h"
#include "support/seconds.h"

namespace truecost {

enum class BuildKind : std::uint8_t {
  /// By any shortcut.
  kTrial,
  /// Slower, but it can be asked for its offers.
  kWatched,
  /// With no shortcut and no added debug information, as the plan would be served.
  kServed,
  /// The same code at other addresses.
  kShifted
};

class Builder {
 public:
  virtual ~Builder() = default;

  /// The next trials will differ little from this watched build.
  virtual void start_from(const Build& /*best*/) {}
  /// Null when the build fails or breaks a limit.
  virtual BuildPtr build(const Plan& plan, BuildKind kind) = 0;
  /// These trials will be built next, so they can be compiled side by side.
  virtual void prepare(const std::vector<Plan>& /*plans*/) {}
  /// The codes that each plan would give, found for less than a build costs. A region's code is
  /// empty where that cannot be told.
  virtual std::vector<Codes> preview(const std::vector<Plan>& plans) = 0;
  /// For each region but the last. The build's runs so far sharpen the weights.
  virtual std::vector<std::vector<Offer>> offers(const Build& watched) = 0;
  /// The region itself, unless it is a loop nest.
  [[nodiscard]] virtual std::size_t function_of(std::size_t region) const = 0;
  /// How many plans are prepared or previewed at once.
  [[nodiscard]] virtual std::size_t width() const = 0;
  /// Of a trial, and of a build with no shortcut.
  [[nodiscard]] virtual Seconds typical_build() const = 0;
  [[nodiscard]] virtual Seconds full_build() const = 0;
  /// This plan is known to take a `full_build`, however quick the typical one is.
  [[nodiscard]] virtual bool needs_full_build(const Plan& /*plan*/) const { return false; }
};

class Runner {
 public:
  /// The most builds in a block.
  static constexpr std::size_t kMostAtOnce = 6;

  virtual ~Runner() = default;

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
  [[nodiscard]] virtual Seconds typical_run() const = 0;
  /// Of a confirmation's runs, which are longer if the search's are ended early.
  [[nodiscard]] virtual Seconds whole_run() const { return typical_run(); }
};

class ProgressTracker {
 public:
  virtual ~ProgressTracker() = default;

  [[nodiscard]] virtual Seconds time_left() const = 0;
  virtual void announce_best(const Plan& plan, double speedup) = 0;
  /// The chief settings of a round of trials.
  virtual void announce_trial(const Plan& /*settings*/) {}
};

struct SearchEnvironment {
  Builder& builder;
  Runner& runner;
  ProgressTracker& progress;
};

}  // namespace truecost
