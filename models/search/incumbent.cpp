#include "models/search/incumbent.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace truecost {
namespace {

constexpr double kFewestPairs = 2;
constexpr double kMostPairs = 24;
// In standard errors.
constexpr double kDoubt = 2;

/// The pairs that would show a true `gain` as one.
double pairs_to_show(double gain, double noise) {
  return std::clamp(std::pow(kDoubt * noise / gain, 2), kFewestPairs, kMostPairs);
}

}  // namespace

std::size_t TrialCount::left() const {
  return limit_ == 0 ? std::numeric_limits<std::size_t>::max() : limit_ + 1 - machine_codes_.size();
}

bool TrialCount::admit(const Build& build) {
  if (left() > 0) machine_codes_.insert(build.machine_code);
  return seen(build);
}

Incumbent::Incumbent(Lab& lab, Race& race, TrialCount& trials, std::mt19937_64& random,
                     BuildPtr baseline, bool separable)
    : lab_(lab),
      race_(race),
      trials_(trials),
      random_(random),
      build_(std::move(baseline)),
      separable_(separable),
      gains_(build_->codes.size()) {}

double Incumbent::worth(const Contender& winner) const {
  return race_.shares()[winner.move.region] * -std::expm1(-estimate(winner.gains).mean);
}

bool Incumbent::run_duel(Duel& duel, double pairs, Seconds reserve) const {
  while (static_cast<double>(duel.pairs()) < (lab_.time_left() > reserve ? pairs : kFewestPairs)) {
    if (!duel.run_pair()) return false;
  }
  return true;
}

// A region also looks faster when its work has only moved, to a callee or to another region.
bool Incumbent::helps_whole_program(const Duel& duel, const Build& combined) const {
  const std::vector<double> shares = race_.shares();
  double saved = 0;
  for (std::size_t region = 0; region < whole(); ++region) {
    if (combined.codes[region] == build_->codes[region]) continue;
    saved -= shares[region] * std::expm1(-duel.region_gain(region).mean);
  }
  const double error = race_.noise(whole()) / std::sqrt(static_cast<double>(duel.pairs()));
  return saved > 0 && duel.total_gain().mean + (kDoubt * error) > saved / 2;
}

std::vector<Contender> Incumbent::absorb(std::vector<Contender> winners, Seconds reserve) {
  std::ranges::sort(winners, std::greater(), [this](const auto& one) { return worth(one); });
  std::vector<Contender> adopted;
  std::vector<std::vector<Contender>> groups = {std::move(winners)};
  while (!groups.empty() && lab_.time_left() > (reserve / 2) + lab_.typical_build()) {
    std::vector<Contender> group = std::move(groups.back());
    groups.pop_back();
    const std::size_t size = group.size();
    if (try_group(group, reserve)) {
      adopted.insert(adopted.end(), group.begin(), group.end());
    } else if (group.size() < size) {
      groups.push_back(std::move(group));
    } else if (size > 1) {
      // They interfere, or one is at fault. The better half goes first.
      const auto middle = group.begin() + (std::ssize(group) / 2);
      groups.emplace_back(middle, group.end());
      groups.emplace_back(group.begin(), middle);
    }
  }
  return adopted;
}

bool Incumbent::try_group(std::vector<Contender>& group, Seconds reserve) {
  Plan plan = build_->plan;
  for (const Contender& winner : group) plan = with_settings(std::move(plan), winner.move.settings);
  const BuildPtr combined = lab_.build_watched(plan);
  const Contender& chief = group.front();
  const double pairs = pairs_to_show(estimate(chief.gains).mean, race_.noise(chief.move.region));
  Duel duel(lab_, build_, combined, random_);
  if (!combined || !trials_.admit(*combined) || !run_duel(duel, pairs, reserve)) return false;

  if (duel.region_gain(chief.move.region).mean <= 0) return false;
  // The pairs were enough for the chief alone, so the others leave only if they clearly lose.
  const auto loses = [&](const Contender& winner) {
    const double error =
        race_.noise(winner.move.region) / std::sqrt(static_cast<double>(duel.pairs()));
    return duel.region_gain(winner.move.region).mean + error < 0;
  };
  const bool whole_run = chief.move.region == whole();
  if (std::erase_if(group, loses) > 0 || (!whole_run && !helps_whole_program(duel, *combined)) ||
      duel.slowed_command() || !lab_.passes_checks(*combined)) {
    return false;
  }
  for (const Contender& winner : group) {
    for (const auto& [lever, value] : winner.move.settings) owners_[lever] = winner.move.region;
  }
  replace(combined, duel);
  return true;
}

void Incumbent::replace(BuildPtr build, const Duel& duel) {
  // An option for the code generator changes regions and leaves their names for code as they were.
  const bool all_changed =
      std::equal(build->codes.begin(), build->codes.end() - 1, build_->codes.begin());
  for (std::size_t region = 0; region < gains_.size(); ++region) {
    if (!all_changed && build->codes[region] == build_->codes[region]) continue;
    const double gain = duel.region_gain(region).mean;
    gains_[region] += gain;
    race_.shift_reference(region, gain);
  }
  for (const Costs& costs : duel.candidate_runs()) race_.add_reference(costs);
  build_ = std::move(build);
  lab_.announce_best(std::exp(gains_.back()));
}

// One build tests one removal in every region. A region's only setting has proved its worth,
// unless regions share their credit.
std::vector<std::vector<Lever>> Incumbent::removal_groups() const {
  std::map<std::size_t, std::vector<Lever>> by_region;
  for (const auto& [lever, region] : owners_) {
    by_region[separable_ ? region : whole()].push_back(lever);
  }
  std::vector<std::vector<Lever>> narrow;
  std::vector<std::vector<Lever>> wide;
  for (const auto& [region, levers] : by_region) {
    if (levers.size() < 2) continue;
    for (std::size_t i = 0; i < levers.size(); ++i) {
      if (region == whole()) {
        wide.push_back({levers[i]});
      } else {
        narrow.resize(std::max(narrow.size(), i + 1));
        narrow[i].push_back(levers[i]);
      }
    }
  }
  narrow.insert(narrow.end(), wide.begin(), wide.end());
  return narrow;
}

BuildPtr Incumbent::build_without(const std::vector<Lever>& levers) const {
  Plan plan = build_->plan;
  for (const Lever& lever : levers) plan.erase(lever);
  return lab_.build(plan);
}

std::vector<Lever> Incumbent::idle_levers(const std::vector<Lever>& removed,
                                          const BuildPtr& without, Seconds reserve) {
  if (without->machine_code == build_->machine_code) return removed;
  Duel duel(lab_, build_, without, random_);
  const bool measured = lab_.time_left() - reserve > 2 * kMostPairs * lab_.typical_run() &&
                        trials_.admit(*without) && run_duel(duel, kMostPairs / 2, reserve);
  std::vector<Lever> idle;
  for (const Lever& lever : removed) {
    const std::size_t region = separable_ ? owners_.at(lever) : whole();
    const Estimate gain = duel.region_gain(region);
    if (without->codes[region] == build_->codes[region] ||
        (measured && gain.mean > -Race::kLeastGain)) {
      idle.push_back(lever);
    }
  }
  return idle;
}

void Incumbent::prune(Seconds reserve) {
  for (const std::vector<Lever>& group : removal_groups()) {
    if (lab_.time_left() < reserve + lab_.typical_build()) return;
    BuildPtr without = build_without(group);
    if (!without) continue;
    const std::vector<Lever> idle = idle_levers(group, without, reserve);
    if (idle.empty()) continue;
    if (idle.size() < group.size()) without = build_without(idle);
    if (without && trials_.admit(*without)) build_ = without;
  }
}

}  // namespace truecost
