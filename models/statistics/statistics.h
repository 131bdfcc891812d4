// Estimates from paired runs. A gain is the logarithm of a speed-up, so that gains add, and the
// gain of two identical programs in shuffled order is symmetric about zero.
#pragma once

#include <cstddef>
#include <span>

namespace truecost {

struct Interval {
  double low = 0;
  double high = 0;
};

struct Estimate {
  double mean = 0;
  /// Infinite with fewer than two values.
  double standard_error = 0;
  double degrees_of_freedom = 0;
  std::size_t count = 0;

  /// Two-sided, from Student's t.
  [[nodiscard]] Interval interval(double confidence) const;
};

/// The 20% trimmed mean with its winsorized standard error, so that the bursts of a busy machine
/// neither make a gain nor hide one. Fewer than eight values are not trimmed.
Estimate estimate(std::span<const double> values);
/// The mean of all values, for where each extreme is a fact and not an accident.
Estimate plain_estimate(std::span<const double> values);

double median(std::span<const double> values);

/// The spread of one pair's gain, from the costs of one program in the order that they were run.
double pair_noise(std::span<const double> costs);
/// The same, from the gains of pairs of identical programs.
double noise_of_gains(std::span<const double> null_gains);

}  // namespace truecost
