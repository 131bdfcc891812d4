#include "models/search/comparison.h"

#include <fmt/format.h>

#include <cmath>

namespace truecost {
namespace {

constexpr std::size_t kMostPairsForTime = 256;

}  // namespace

Speedup to_speedup(const Estimate& gain, double confidence) {
  const Interval interval = gain.count == 0 ? Interval() : gain.interval(confidence);
  return {std::exp(gain.mean), std::exp(interval.low), std::exp(interval.high),
          static_cast<unsigned>(gain.count)};
}

Speedup inverse(const Speedup& speedup) {
  return {1 / speedup.value, 1 / speedup.high, 1 / speedup.low, speedup.pairs};
}

Comparison::Comparison(Runner& runner, BuildPtr reference, BuildPtr candidate, double min_gain,
                       std::mt19937_64& random)
    : runner_(runner),
      min_gain_(min_gain),
      random_(random),
      confirmation_(min_gain),
      paired_(runner, std::move(reference), std::move(candidate), random) {}

void Comparison::add_layout(BuildPtr reference, BuildPtr candidate) {
  shifted_.emplace(runner_, std::move(reference), std::move(candidate), random_);
}

bool Comparison::wants_pair(bool has_time) const {
  return confirmation_.gain().count < Confirmation::kFewestPairs ||
         (has_time && (!confirmation_.settled() || time_is_in_doubt()));
}

bool Comparison::costs_time() const {
  return !time_gains_.empty() && estimate(time_gains_).mean < kNegligibleLoss;
}

// Time is noisier than cycles, so it may need more pairs.
bool Comparison::time_is_in_doubt() const {
  if (time_gains_.empty() || time_gains_.size() >= kMostPairsForTime || !confirmation_.passed())
    return false;
  const Interval interval = estimate(time_gains_).interval(Confirmation::kConfidence);
  return interval.low < kNegligibleLoss && kNegligibleLoss < interval.high;
}

void Comparison::start_over() {
  confirmation_ = Confirmation(min_gain_);
  time_gains_.clear();
  paired_.forget_pairs();
  if (shifted_) shifted_->forget_pairs();
}

bool Comparison::run_pair() {
  const bool in_shifted = shifted_ && shifted_->pairs() < paired_.pairs();
  PairedRuns& next = in_shifted ? *shifted_ : paired_;
  if (!next.run_pair_apart()) return false;
  confirmation_.add(next.latest_total_gain(), in_shifted);
  if (const std::optional<double> time_gain = next.latest_time_gain()) {
    time_gains_.push_back(*time_gain);
  } else if (is_in_cycles()) {
    start_over();
  }
  return true;
}

bool Comparison::settle(const ProgressTracker& progress, Seconds reserve) {
  while (wants_pair(progress.time_left() > reserve)) {
    if (!run_pair()) return false;
  }
  return true;
}

Speedup Comparison::speedup() const {
  return to_speedup(confirmation_.gain(), Confirmation::kConfidence);
}

double Comparison::reference_cost() const {
  std::vector<double> totals;
  for (const Costs& costs : paired_.reference_runs()) totals.push_back(costs.total());
  return totals.empty() ? 0 : median(totals);
}

std::string Comparison::verdict(const Workload& workload) const {
  const Estimate gain = confirmation_.gain();
  const Interval interval = gain.interval(Confirmation::kConfidence);
  if (const std::optional<std::size_t> slowed = paired_.slowed_command()) {
    return fmt::format("the best candidate slows `{}`", workload.timed_runs().at(*slowed).command);
  }
  if (is_faster()) return fmt::format("faster on {} fresh pairs of runs", gain.count);
  if (confirmation_.passed()) {
    return fmt::format(
        "the best candidate saves {:.1f}% of the cycles, but takes {:.1f}% more time",
        -100 * std::expm1(-gain.mean), 100 * std::expm1(-estimate(time_gains_).mean));
  }
  if (interval.low > 0 && confirmation_.depends_on_layout()) {
    return "the best candidate's gain did not survive a change of code layout";
  }
  if (interval.high < min_gain_ || interval.low > 0) {
    return fmt::format("on fresh runs the best candidate gained less than {:.1f}%",
                       100 * std::expm1(min_gain_));
  }
  return "fresh runs could not tell the best candidate from noise; a larger --budget may";
}

}  // namespace truecost
