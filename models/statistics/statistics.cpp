#include "models/statistics/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace truecost {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

std::vector<double> sorted(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  std::ranges::sort(copy);
  return copy;
}

/// Leaves out so many values at each end.
Estimate trimmed_estimate(std::span<const double> values, std::size_t cut) {
  const std::size_t count = values.size();
  if (count < 2) {
    return {.mean = count == 0 ? 0 : values[0], .standard_error = kInfinity, .count = count};
  }
  std::vector<double> ordered = sorted(values);
  const auto kept = std::span<const double>(ordered).subspan(cut, count - (2 * cut));
  const double trimmed_mean = mean_of(kept);

  const double lowest = kept.front();
  const double highest = kept.back();
  for (double& value : ordered) value = std::clamp(value, lowest, highest);
  const double winsorized_mean = mean_of(ordered);
  double squares = 0;
  for (const double value : ordered) squares += std::pow(value - winsorized_mean, 2);

  const auto size = static_cast<double>(kept.size());
  return {.mean = trimmed_mean,
          .standard_error = std::sqrt(squares / (size * (size - 1))),
          .degrees_of_freedom = size - 1,
          .count = count};
}

}  // namespace

Interval Estimate::interval(double confidence) const {
  if (count < 2) return {.low = -kInfinity, .high = kInfinity};
  const boost::math::students_t distribution(degrees_of_freedom);
  const double margin = standard_error * quantile(distribution, (1 + confidence) / 2);
  return {.low = mean - margin, .high = mean + margin};
}

Estimate estimate(std::span<const double> values) {
  return trimmed_estimate(values, values.size() < 8 ? 0 : values.size() / 5);
}

Estimate plain_estimate(std::span<const double> values) { return trimmed_estimate(values, 0); }

double median(std::span<const double> values) {
  const std::vector<double> ordered = sorted(values);
  return std::midpoint(ordered.at((ordered.size() - 1) / 2), ordered.at(ordered.size() / 2));
}

double pair_noise(std::span<const double> costs) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < costs.size(); ++i) steps.push_back(std::log(costs[i] / costs[i - 1]));
  return noise_of_gains(steps);
}

double noise_of_gains(std::span<const double> null_gains) {
  // Each counts in both orders, as it would in shuffled pairs.
  std::vector<double> gains;
  for (const double gain : null_gains) gains.insert(gains.end(), {gain, -gain});
  if (gains.empty()) return kInfinity;
  return estimate(gains).standard_error * std::sqrt(static_cast<double>(gains.size() - 1));
}

}  // namespace truecost
