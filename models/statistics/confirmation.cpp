#include "models/statistics/confirmation.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace truecost {
namespace {

constexpr std::size_t kFirstLook = 16;
constexpr std::size_t kLastLook = 1024;
// Standard errors from zero: 2.6 for the interval, and 1.3 more to reach it nine times in ten.
constexpr double kErrorsToConfirm = 3.9;

}  // namespace

void Confirmation::add(double gain, bool shifted) {
  gains_.push_back(gain);
  by_layout_.at(shifted ? 1 : 0).push_back(gain);
}

bool Confirmation::depends_on_layout() const {
  if (by_layout_[1].empty()) return false;
  const double own = estimate(by_layout_[0]).mean;
  const double shifted = estimate(by_layout_[1]).mean;
  return std::min(own, shifted) < std::max(own, shifted) / 4;
}

bool Confirmation::settled() const {
  if (gains_.size() < kFirstLook || !std::has_single_bit(gains_.size())) return false;
  if (gains_.size() >= kLastLook) return true;
  const Estimate now = gain();
  const Interval interval = now.interval(kConfidence);
  const bool sharp = interval.high - now.mean <= std::max(0.02, now.mean / 6);
  return interval.high < min_gain_ ||
         (sharp && (passed() || (interval.low > 0 && depends_on_layout())));
}

bool Confirmation::passed() const {
  const Estimate now = gain();
  return now.count >= kFewestPairs && now.mean >= min_gain_ && now.interval(kConfidence).low > 0 &&
         !depends_on_layout();
}

double Confirmation::pairs_needed(double gain, double noise) {
  return std::max<double>(kFirstLook, std::pow(kErrorsToConfirm * noise / gain, 2));
}

double Confirmation::detectable_gain(double pairs, double noise) {
  return kErrorsToConfirm * noise / std::sqrt(std::min<double>(pairs, kLastLook));
}

}  // namespace truecost
