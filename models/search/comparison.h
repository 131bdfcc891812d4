// Settles on fresh pairs of runs whether one build beats another.
#pragma once

#include <optional>
#include <random>
#include <string>

#include "models/records/job.h"
#include "models/search/paired_runs.h"
#include "models/statistics/confirmation.h"

namespace truecost {

/// No gain, with no pairs, for an estimate from nothing.
Speedup to_speedup(const Estimate& gain, double confidence);

/// The same pairs, seen from the other build.
Speedup inverse(const Speedup& speedup);

class Comparison {
 public:
  Comparison(Runner& runner, BuildPtr reference, BuildPtr candidate, double min_gain,
             std::mt19937_64& random);

  /// Half of the pairs then use the same two programs at other addresses.
  void add_layout(BuildPtr reference, BuildPtr candidate);

  /// Whether it needs another pair, or with `has_time`, could use one.
  [[nodiscard]] bool wants_pair(bool has_time) const;
  /// False when a run went wrong.
  [[nodiscard]] bool run_pair();

  /// Runs pairs until it is settled, or the time left falls to `reserve`. False likewise.
  [[nodiscard]] bool settle(const ProgressTracker& progress, Seconds reserve);

  /// Its pairs are in cycles. If the runner gives those up, it starts over at its next pair.
  [[nodiscard]] bool is_in_cycles() const { return paired_.began_in_cycles(); }
  void start_over();

  /// By the metric, and where that is cycles, at no cost in time.
  [[nodiscard]] bool is_faster() const { return confirmation_.passed() && !costs_time(); }
  /// It is faster, and slows none of the commands.
  [[nodiscard]] bool won() const { return is_faster() && !paired_.slowed_command(); }
  [[nodiscard]] Speedup speedup() const;
  [[nodiscard]] const std::vector<double>& gains() const { return confirmation_.gains(); }
  /// The median of the reference's runs.
  [[nodiscard]] double reference_cost() const;
  /// In the first layout.
  [[nodiscard]] const PairedRuns& runs() const { return paired_; }
  /// Why the candidate won or did not, in plain words.
  [[nodiscard]] std::string verdict(const Workload& workload) const;

 private:
  /// Wide vectors can lower the clock, and work can move into the kernel.
  [[nodiscard]] bool costs_time() const;
  [[nodiscard]] bool time_is_in_doubt() const;

  Runner& runner_;
  double min_gain_;
  std::mt19937_64& random_;
  Confirmation confirmation_;
  PairedRuns paired_;
  std::optional<PairedRuns> shifted_;
  /// Of each pair, where the metric is cycles.
  std::vector<double> time_gains_;
};

}  // namespace truecost
