// The test that a winner must pass on fresh pairs of runs before its plan is served.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "models/statistics/statistics.h"

namespace truecost {

/// A winner passes when its interval lies above zero and its estimate reaches the least gain worth
/// having. The pairs are looked at only each time their number doubles, and once at the end, which
/// keeps the chance of passing a candidate that gains nothing under 0.5% a look.
class Confirmation {
 public:
  static constexpr double kConfidence = 0.99;
  /// With fewer, the interval says too little even when the runs agree.
  static constexpr std::size_t kFewestPairs = 4;

  /// Where code lies in memory can by itself be worth a gain below this.
  static constexpr double kLayoutLuck = 0.08;

  explicit Confirmation(double min_gain) : min_gain_(min_gain) {}

  /// `shifted`: both programs of the pair were built in a second layout.
  void add(double gain, bool shifted = false);
  /// More pairs would not change the answer, or make the estimate usefully sharper.
  [[nodiscard]] bool settled() const;
  [[nodiscard]] bool passed() const;
  /// Nearly all of the gain is in one of two layouts.
  [[nodiscard]] bool depends_on_layout() const;
  [[nodiscard]] Estimate gain() const { return estimate(gains_); }

  [[nodiscard]] const std::vector<double>& gains() const { return gains_; }

  /// How many pairs are likely to confirm a true `gain`.
  static double pairs_needed(double gain, double noise);
  /// The inverse: the smallest gain that `pairs` are likely to confirm.
  static double detectable_gain(double pairs, double noise);

 private:
  double min_gain_;
  std::vector<double> gains_;
  std::array<std::vector<double>, 2> by_layout_;
};

}  // namespace truecost
