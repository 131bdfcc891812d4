#include "models/search/screening.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "models/statistics/statistics.h"

namespace truecost {
namespace {

constexpr std::size_t kReferenceRunsKept = 40;
constexpr double kLeastNoise = 0.005;
// In standard errors: how much better than its estimate a candidate may still prove to be.
constexpr double kHope = 1.5;
constexpr double kClearLead = 2.5;
// A burst of other work can spoil one run by this much, so one run alone rules out only worse.
constexpr double kWorstBurst = 0.3;
constexpr double kWorstSharedBurst = 0.04;
// Of the whole program's time: a build with less than this still in doubt is not run again.
constexpr double kLeastDoubt = 0.006;
// Among hundreds of small regions some doubt is always left, and would keep a build running.
constexpr std::size_t kMostRuns = 48;

void remember(std::vector<double>& history, double value) {
  if (history.size() == kReferenceRunsKept) history.erase(history.begin());
  history.push_back(value);
}

/// A few runs often agree by luck, so their spread is widened.
double cautious(double noise, std::size_t runs) {
  return std::max(kLeastNoise, noise * (1 + (2.0 / static_cast<double>(runs))));
}

}  // namespace

Screening::Screening(const std::vector<Costs>& baseline_runs)
    : reference_(baseline_runs.front().regions.size()), noise_(reference_.size()) {
  for (const Costs& costs : baseline_runs) add_reference(costs);
}

void Screening::shift_reference(std::size_t region, double gain) {
  for (double& cost : reference_[region]) cost *= std::exp(-gain);
}

void Screening::add_reference(const Costs& costs) {
  for (std::size_t region = 0; region < reference_.size(); ++region) {
    std::vector<double>& history = reference_[region];
    remember(history, costs.regions[region]);
    if (twin_gains_.empty()) noise_[region] = cautious(pair_noise(history), history.size());
  }
  update_shares();
}

void Screening::add_twins(const Costs& one, const Costs& other) {
  twin_gains_.resize(reference_.size());
  for (std::size_t region = 0; region < reference_.size(); ++region) {
    std::vector<double>& gains = twin_gains_[region];
    remember(gains, std::log(one.regions[region] / other.regions[region]));
    // Until the twins have shown otherwise, expect the error of counting independent samples.
    const double share = std::min(1.0, one.regions[region] / one.total());
    const double counting = one.samples == 0 ? 0 : 2 * (1 - share) / (share * one.samples);
    const double seen = std::pow(cautious(noise_of_gains(gains), gains.size()), 2);
    const double trust = 1 - (4.0 / static_cast<double>(gains.size() + 4));
    noise_[region] = std::sqrt(std::max(seen, std::lerp(counting, seen, trust)));
  }
}

double Screening::serial_noise() const {
  return cautious(pair_noise(reference_.back()), reference_.back().size());
}

void Screening::update_shares() {
  const double total = median(reference_.back());
  shares_.clear();
  for (const std::vector<double>& history : reference_) shares_.push_back(median(history) / total);
}

double Screening::saving(const Candidate& candidate) const {
  return -shares_[candidate.move.region] * std::expm1(-estimate(candidate.gains).mean);
}

void Screening::enter(Move move, BuildPtr build) {
  candidates_.push_back({.move = std::move(move), .build = std::move(build)});
}

void Screening::record(const Build& build, const Costs& costs, const Costs& reference) {
  for (Candidate& candidate : candidates_) {
    if (candidate.build.get() != &build) continue;
    const std::size_t region = candidate.move.region;
    candidate.gains.push_back(std::log(reference.regions[region] / costs.regions[region]));
  }
}

MeasuredGain Screening::standing(const Candidate& candidate) const {
  const Estimate own = estimate(candidate.gains);
  const double pooled = noise_[candidate.move.region] / std::sqrt(static_cast<double>(own.count));
  const double burst = twin_gains_.empty() ? kWorstBurst : kWorstSharedBurst;
  if (own.count < 2) return {.mean = own.mean, .error = std::max(pooled, burst / kHope)};
  // Its own spread takes over from the region's as its runs add up.
  const double trust = own.degrees_of_freedom / (own.degrees_of_freedom + 4);
  const double variance = std::lerp(pooled * pooled, std::pow(own.standard_error, 2), trust);
  return {.mean = own.mean, .error = std::sqrt(variance)};
}

bool Screening::is_ahead(const Candidate& candidate, double errors) const {
  const MeasuredGain now = standing(candidate);
  return now.mean >= kLeastGain && now.mean > errors * now.error;
}

std::vector<const Candidate*> Screening::leaders() const {
  std::vector<const Candidate*> best(reference_.size());
  const auto assured = [this](const Candidate& candidate) {
    const MeasuredGain now = standing(candidate);
    return now.mean - (now.error / 2);
  };
  for (const Candidate& candidate : candidates_) {
    if (candidate.gains.empty()) continue;
    const Candidate*& leader = best[candidate.move.region];
    if (leader == nullptr || assured(candidate) > assured(*leader)) leader = &candidate;
  }
  return best;
}

std::vector<BuildPtr> Screening::next_builds(std::size_t most) const {
  const std::vector<const Candidate*> best = leaders();
  // By id, so that ties break the same way in every job with one seed.
  std::map<std::int64_t, std::pair<double, BuildPtr>> doubt;
  const auto add_doubt = [&](const Candidate& candidate, double amount) {
    auto& [sum, build] = doubt[candidate.build->id];
    sum += amount;
    build = candidate.build;
  };
  std::vector<double> doubt_of_rivals(best.size());
  for (const Candidate& candidate : candidates_) {
    const std::size_t region = candidate.move.region;
    if (candidate.gains.empty()) {
      add_doubt(candidate, 1);
      continue;
    }
    if (candidate.gains.size() >= kMostRuns) continue;
    const bool led = is_ahead(*best[region], kClearLead);
    if (led && best[region] == &candidate) continue;
    const MeasuredGain now = standing(candidate);
    const double bar = led ? standing(*best[region]).mean + kLeastGain : kLeastGain;
    const double amount = shares_[region] * std::max(0.0, now.mean + (kHope * now.error) - bar);
    add_doubt(candidate, amount);
    if (led) doubt_of_rivals[region] = std::max(doubt_of_rivals[region], amount);
  }
  for (const Candidate* leader : best) {
    if (leader != nullptr && leader->gains.size() < kMostRuns)
      add_doubt(*leader, doubt_of_rivals[leader->move.region]);
  }

  std::vector<std::pair<double, BuildPtr>> ranked;
  for (const auto& [id, entry] : doubt) {
    if (entry.first >= kLeastDoubt) ranked.push_back(entry);
  }
  std::ranges::sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  ranked.resize(std::min(most, ranked.size()));
  std::vector<BuildPtr> block;
  block.reserve(ranked.size());
  for (const auto& [amount, build] : ranked) block.push_back(build);
  return block;
}

std::vector<Candidate> Screening::take_if(const std::function<bool(const Candidate&)>& chosen) {
  std::vector<Candidate> taken;
  std::vector<Candidate> kept;
  for (Candidate& candidate : candidates_) {
    (chosen(candidate) ? taken : kept).push_back(std::move(candidate));
  }
  candidates_ = std::move(kept);
  return taken;
}

std::vector<Candidate> Screening::take_losers() {
  return take_if([this](const Candidate& candidate) {
    const MeasuredGain now = standing(candidate);
    return now.mean + (kClearLead * now.error) < kLeastGain;
  });
}

std::vector<Candidate> Screening::take_winners(double errors, double least_saving) {
  std::set<const Candidate*> winners;
  double saved = 0;
  for (const Candidate* leader : leaders()) {
    if (leader == nullptr || !is_ahead(*leader, errors)) continue;
    winners.insert(leader);
    saved += saving(*leader);
  }
  if (saved < least_saving) return {};
  return take_if([&](const Candidate& candidate) { return winners.contains(&candidate); });
}

Outcome Screening::outcome(const Candidate& candidate) const {
  if (is_ahead(candidate, kHope)) return Outcome::kFaster;
  const MeasuredGain now = standing(candidate);
  return now.mean + (kClearLead * now.error) < 0 ? Outcome::kSlower : Outcome::kNoGain;
}

}  // namespace truecost
