#include "models/calibration/evidence.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace truecost {
namespace {

// A model is applied unasked, so a loss costs more than a gain of the same size earns.
constexpr double kLossWeight = 1.5;
// No one kernel decides alone.
constexpr double kLargestSay = std::numbers::ln2;
// A kernel runs alone in the instruction cache, and real code does not.
constexpr double kChargeForSize = 0.015;
// Above what code placement alone gives a kernel.
constexpr double kLeastWorthEach = 0.005;
constexpr double kLeastWorth = 0.1;
constexpr double kToleratedLoss = 0.02;

}  // namespace

double total_cost(const Prices& prices) {
  double sum = 0;
  for (const Price& price : prices) sum += price.cost;
  return sum;
}

double mean(const Gains& gains) {
  return std::accumulate(gains.begin(), gains.end(), 0.0) / static_cast<double>(gains.size());
}

double steady_mean(const Gains& gains) {
  return std::accumulate(gains.begin() + kFirstSteadyDataSet, gains.end(), 0.0) /
         static_cast<double>(gains.size() - kFirstSteadyDataSet);
}

double worth_of_gain(double gain) {
  return std::clamp(gain, -kLargestSay, kLargestSay) * (gain > 0 ? 1 : kLossWeight);
}

bool Effect::helps() const { return worth > kLeastWorth + (kLeastWorthEach * changed); }

std::optional<std::size_t> Effect::slowed_data() const {
  const auto* worst = std::ranges::min_element(gains);
  if (*worst >= -kToleratedLoss) return std::nullopt;
  return worst - gains.begin();
}

Effect effect_of(const Observations& before, const Observations& after,
                 const std::vector<Kernel>& corpus, std::initializer_list<KernelRole> roles) {
  Effect effect;
  for (const auto& [kernel, now] : after) {
    const Observation& then = before.at(kernel);
    if (std::ranges::count(roles, corpus[kernel].role) == 0 || now.code == then.code) continue;
    ++effect.changed;
    for (std::size_t data = 0; data < kDataSets.size(); ++data) {
      effect.gains[data] += now.gains[data] - then.gains[data];
    }
    const double growth = std::max(0.0, std::log(now.code_bytes / then.code_bytes));
    effect.worth += worth_of_gain(mean(now.gains) - mean(then.gains)) - (kChargeForSize * growth);
  }
  for (double& gain : effect.gains) gain /= std::max(effect.changed, 1);
  return effect;
}

}  // namespace truecost
