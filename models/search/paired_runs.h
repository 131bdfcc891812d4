// Two builds, run in shuffled pairs.
#pragma once

#include <random>
#include <vector>

#include "models/search/environment.h"
#include "models/statistics/statistics.h"

namespace truecost {

/// As a gain.
inline constexpr double kNegligibleLoss = -0.005;

class PairedRuns {
 public:
  PairedRuns(Runner& runner, BuildPtr reference, BuildPtr candidate, std::mt19937_64& random);

  /// One in each of the runner's lanes. False when a run went wrong; that pair does not count.
  [[nodiscard]] bool run_pairs();
  /// Likewise one pair, one run after the other.
  [[nodiscard]] bool run_pair_apart();
  void forget_pairs();
  [[nodiscard]] std::size_t pairs() const { return candidate_runs_.size(); }
  [[nodiscard]] const std::vector<Costs>& reference_runs() const { return reference_runs_; }
  [[nodiscard]] const std::vector<Costs>& candidate_runs() const { return candidate_runs_; }

  [[nodiscard]] Estimate region_gain(std::size_t region) const;
  [[nodiscard]] Estimate total_gain() const;
  [[nodiscard]] double latest_total_gain() const;
  /// Nothing unless both of the latest runs cost cycles.
  [[nodiscard]] std::optional<double> latest_time_gain() const;
  /// One of the first two runs cost cycles.
  [[nodiscard]] bool began_in_cycles() const;
  /// Where there are several timed commands, one that the candidate seems to slow.
  [[nodiscard]] std::optional<std::size_t> slowed_command() const;

 private:
  /// In the order in which to run them, as pair number `index`.
  Block order_pair(std::size_t index);
  bool record(const Block& pair, BlockCosts costs);
  template <typename Part>
  Estimate gain(Part part) const;

  Runner& runner_;
  BuildPtr reference_;
  BuildPtr candidate_;
  std::mt19937_64& random_;
  bool candidate_first_ = false;
  std::vector<Costs> reference_runs_;
  std::vector<Costs> candidate_runs_;
};

}  // namespace truecost
