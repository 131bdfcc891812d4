#include "models/search/incumbent.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>
#include <utility>

#include "models/plan/catalogue.h"

namespace truecost {
namespace {

constexpr std::size_t kFewestPairsApart = 3;
constexpr std::size_t kMostPairs = 24;
// In standard errors.
constexpr double kDoubt = 2;
constexpr double kLeastError = 1e-9;

bool same_functions(const Build& one, const Build& other) {
  return std::equal(one.codes.begin(), one.codes.end() - 1, other.codes.begin());
}

std::vector<OverrideKey> keys_added(const Plan& plan, const Plan& start) {
  std::vector<OverrideKey> keys;
  for (const auto& [key, value] : plan) {
    if (!start.contains(key) || start.at(key) != value) keys.push_back(key);
  }
  return keys;
}

bool may_slow_core(const Candidate& winner) {
  return std::ranges::any_of(winner.move.settings, [](const auto& setting) {
    return setting.first.knob->slows_core_at == setting.second;
  });
}

}  // namespace

std::size_t TrialCount::left() const {
  return limit_ == 0 ? std::numeric_limits<std::size_t>::max()
                     : limit_ + 1 - std::min(limit_ + 1, machine_codes_.size());
}

bool TrialCount::admit(const Build& build) {
  if (left() > 0) machine_codes_.insert(build.machine_code);
  return seen(build);
}

Incumbent::Incumbent(SearchEnvironment env, Screening& screen, TrialCount& trials,
                     std::mt19937_64& random, BuildPtr baseline, bool separable,
                     bool starts_unconfirmed)
    : env_(env),
      screening_(screen),
      trials_(trials),
      random_(random),
      build_(std::move(baseline)),
      start_(build_->plan),
      separable_(separable),
      starts_unconfirmed_(starts_unconfirmed),
      gains_(build_->codes.size()),
      errors_(gains_.size()) {}

std::size_t Incumbent::fewest_pairs() const {
  return env_.runner.runs_together() ? 2 : kFewestPairsApart;
}

double Incumbent::error(const PairedRuns& paired, std::size_t region) const {
  const double pooled = screening_.noise(region) / std::sqrt(static_cast<double>(paired.pairs()));
  // Either alone is too small now and then: the first in a noisy spell, the second by luck.
  return std::hypot(pooled, paired.region_gain(region).standard_error) / std::numbers::sqrt2;
}

bool Incumbent::run_until(PairedRuns& paired, const std::function<bool()>& decided,
                          Seconds reserve) const {
  while (paired.pairs() < fewest_pairs() ||
         (paired.pairs() < kMostPairs && env_.progress.time_left() > reserve && !decided())) {
    if (!paired.run_pairs()) return false;
  }
  return true;
}

// A region also looks faster when its work has only moved, to a callee or to another region.
bool Incumbent::helps_whole_program(const PairedRuns& paired, const Build& combined,
                                    const std::vector<Candidate>& group) const {
  std::set<std::size_t> counted;
  for (std::size_t region = 0; region < whole(); ++region) {
    if (env_.builder.function_of(region) == region &&
        combined.codes[region] != build_->codes[region]) {
      counted.insert(region);
    }
  }
  for (const Candidate& winner : group) {
    counted.erase(env_.builder.function_of(winner.move.region));
    counted.insert(winner.move.region);
  }
  double saved = 0;
  for (const std::size_t region : counted) {
    saved -= screening_.shares()[region] * std::expm1(-paired.region_gain(region).mean);
  }
  return saved > 0 && paired.total_gain().mean + (kDoubt * error(paired, whole())) > saved / 2;
}

std::vector<Candidate> Incumbent::absorb(std::vector<Candidate> winners, Seconds reserve) {
  std::ranges::sort(winners, std::greater(),
                    [this](const auto& one) { return screening_.saving(one); });
  std::vector<Candidate> adopted;
  std::vector<Candidate> suspects;
  if (env_.runner.runs_together()) {
    std::ranges::copy_if(winners, std::back_inserter(suspects), may_slow_core);
    std::erase_if(winners, may_slow_core);
  }
  std::vector<std::vector<Candidate>> groups = {std::move(winners)};
  // With nothing to confirm yet, the time for that is not worth keeping whole.
  const auto has_time = [&] {
    const Seconds needed =
        env_.builder.typical_build() + (2 * fewest_pairs() * env_.runner.typical_run());
    return env_.progress.time_left() >
           (!needs_confirming() ? reserve / 2 : (0.8 * reserve) + needed);
  };
  while (!groups.empty() && has_time()) {
    std::vector<Candidate> group = std::move(groups.back());
    groups.pop_back();
    const std::size_t size = group.size();
    if (size == 0) continue;
    if (size > 1 && trials_.left() == 0) {
      // No new combination can be run, but the best member alone may have been.
      groups = {{std::move(group.front())}};
      continue;
    }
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
  if (!suspects.empty() && has_time() && try_apart(suspects, reserve)) {
    adopted.insert(adopted.end(), suspects.begin(), suspects.end());
  }
  return adopted;
}

BuildPtr Incumbent::build_with(const std::vector<Candidate>& group) {
  Plan plan = build_->plan;
  for (const Candidate& winner : group) plan = with_settings(std::move(plan), winner.move.settings);
  const BuildPtr combined = env_.builder.build(plan, BuildKind::kWatched);
  return combined && trials_.admit(*combined) ? combined : nullptr;
}

BuildPtr Incumbent::build_rest(const std::vector<Candidate>& rest, const Build& measured) {
  const BuildPtr combined = separable_ ? build_with(rest) : nullptr;
  const auto was_measured = [&](const Candidate& winner) {
    return combined->codes[winner.move.region] == measured.codes[winner.move.region];
  };
  return combined && std::ranges::all_of(rest, was_measured) ? combined : nullptr;
}

bool Incumbent::try_group(std::vector<Candidate>& group, Seconds reserve) {
  BuildPtr combined = build_with(group);
  if (!combined) return false;
  PairedRuns paired(env_.runner, build_, combined, random_);
  const auto lead_in = [&](std::size_t region) {
    return paired.region_gain(region).mean / std::max(error(paired, region), kLeastError);
  };
  // A steady score can be surer than a region's share of few samples.
  const auto wins_outright = [&, alone = group.size() == 1] {
    return alone && lead_in(whole()) > 2 * kDoubt;
  };
  const auto lead = [&](const Candidate& winner) {
    return lead_in(wins_outright() ? whole() : winner.move.region);
  };
  // Screening's own estimate is what made it the winner, so only these runs count.
  const Candidate& chief = group.front();
  const auto decided = [&] { return lead(chief) > kDoubt || lead(chief) < 0; };
  if (!run_until(paired, decided, reserve)) return false;

  // The pairs were enough for the chief alone, so the others need only not lose.
  const std::size_t chief_region = chief.move.region;
  const auto loses = [&](const Candidate& winner) {
    return lead(winner) <= (winner.move.region == chief_region ? kDoubt / 2 : 0);
  };
  const bool whole_run = chief_region == whole() || wins_outright();
  const bool helps = whole_run || helps_whole_program(paired, *combined, group);
  // With no trial left for a shorter plan, the group stands or falls as one.
  const bool as_one = group.size() > 1 && trials_.left() == 0 && paired.total_gain().mean > 0;
  const bool some_lost = !as_one && std::erase_if(group, loses) > 0;
  if (group.empty() || !helps || paired.slowed_command()) return false;
  if (some_lost) {
    combined = lead(group.front()) > kDoubt / 2 ? build_rest(group, *combined) : nullptr;
  }
  return combined && accept(group, combined, paired);
}

// Builds that share a core share its clock, so only runs apart show what a lower one costs.
bool Incumbent::try_apart(const std::vector<Candidate>& group, Seconds reserve) {
  const BuildPtr combined = build_with(group);
  if (!combined) return false;
  PairedRuns paired(env_.runner, build_, combined, random_);
  const auto lead = [&] {
    const Estimate gain = paired.total_gain();
    const double pooled =
        screening_.serial_noise() / std::sqrt(static_cast<double>(paired.pairs()));
    return gain.mean / (std::hypot(pooled, gain.standard_error) / std::numbers::sqrt2);
  };
  while (paired.pairs() < kFewestPairsApart ||
         (paired.pairs() < kMostPairs / 2 && lead() > 0 && lead() < kDoubt &&
          env_.progress.time_left() > reserve)) {
    if (!paired.run_pair_apart()) return false;
  }
  return lead() > kDoubt / 2 && !paired.slowed_command() && accept(group, combined, paired);
}

bool Incumbent::accept(const std::vector<Candidate>& group, const BuildPtr& combined,
                       const PairedRuns& paired) {
  if (!env_.runner.passes_checks(*combined)) return false;
  for (const Candidate& winner : group) {
    for (const auto& [key, value] : winner.move.settings) owners_[key] = winner.move.region;
  }
  replace(combined, paired);
  return true;
}

void Incumbent::replace(BuildPtr build, const PairedRuns& paired) {
  // An option for the code generator changes regions and leaves their names for code as they were.
  const bool all_changed = same_functions(*build, *build_);
  for (std::size_t region = 0; region < gains_.size(); ++region) {
    if (!all_changed && build->codes[region] == build_->codes[region]) continue;
    const double gain = paired.region_gain(region).mean;
    gains_[region] += gain;
    errors_[region] = std::hypot(errors_[region], error(paired, region));
    screening_.shift_reference(region, gain);
  }
  for (const Costs& costs : paired.candidate_runs()) screening_.add_reference(costs);
  build_ = std::move(build);
  env_.progress.announce_best(build_->plan, std::exp(gains_.back()));
}

std::size_t Incumbent::judge_of(const OverrideKey& key) const {
  const std::size_t owner = owners_.at(key);
  return separable_ && !build_->codes[owner].empty() ? owner : whole();
}

std::set<std::size_t> Incumbent::judged_by_parts(const std::vector<OverrideKey>& keys) const {
  std::set<std::size_t> functions;
  for (const OverrideKey& key : keys) {
    const std::size_t region = judge_of(key);
    if (env_.builder.function_of(region) != region)
      functions.insert(env_.builder.function_of(region));
  }
  return functions;
}

// One build tests one removal in every region. A region's only setting stays untested if its gain
// is far above the noise.
std::vector<std::vector<OverrideKey>> Incumbent::removal_groups() const {
  std::map<std::size_t, std::vector<OverrideKey>> by_region;
  const std::vector<OverrideKey> added = keys_added(build_->plan, start_);
  for (const OverrideKey& key : added) by_region[judge_of(key)].push_back(key);
  const std::set<std::size_t> split = judged_by_parts(added);
  std::vector<std::vector<OverrideKey>> narrow;
  std::vector<std::vector<OverrideKey>> wide;
  for (const auto& [region, keys] : by_region) {
    const bool alone = keys.size() == 1 && (region != whole() || by_region.size() == 1);
    if (alone && (by_region.size() == 1 || gains_[region] > 3 * screening_.noise(region))) continue;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (region == whole() || split.contains(region)) {
        wide.push_back({keys[i]});
      } else {
        narrow.resize(std::max(narrow.size(), i + 1));
        narrow[i].push_back(keys[i]);
      }
    }
  }
  narrow.insert(narrow.end(), wide.begin(), wide.end());
  return narrow;
}

BuildPtr Incumbent::build_without(const std::vector<OverrideKey>& keys) const {
  Plan plan = build_->plan;
  for (const OverrideKey& key : keys) plan.erase(key);
  plan.insert(start_.begin(), start_.end());
  return env_.builder.build(plan, BuildKind::kTrial);
}

void Incumbent::try_without(const std::vector<OverrideKey>& group, Seconds reserve) {
  const BuildPtr without = build_without(group);
  if (!without) return;
  if (without->machine_code == build_->machine_code) {
    build_ = without;
    return;
  }
  const auto unchanged = [&](std::size_t region) {
    return without->codes[region] == build_->codes[region];
  };
  PairedRuns paired(env_.runner, build_, without, random_);
  const auto decided = [&] {
    return paired.pairs() >= kMostPairs / 2 ||
           std::ranges::all_of(group, [&](const OverrideKey& key) {
             const std::size_t region = judge_of(key);
             const double margin =
                 std::abs(paired.region_gain(region).mean + Screening::kLeastGain);
             return unchanged(region) || margin > kDoubt * error(paired, region);
           });
  };
  if (!trials_.admit(*without) || !run_until(paired, decided, reserve)) return;

  std::vector<OverrideKey> idle = group;
  std::erase_if(idle, [&](const OverrideKey& key) {
    const std::size_t region = judge_of(key);
    return !unchanged(region) && paired.region_gain(region).mean <= -Screening::kLeastGain;
  });
  if (idle.empty()) return;
  const BuildPtr pruned = idle.size() == group.size() ? without : build_without(idle);
  if (!pruned) return;
  const std::set<std::size_t> split = judged_by_parts(group);
  // A setting can act outside its own region, so all code that changes must have been measured.
  for (std::size_t region = 0; region <= whole(); ++region) {
    if (pruned->codes[region] == build_->codes[region] || split.contains(region)) continue;
    const bool measured = pruned->codes[region] == without->codes[region];
    const bool clearly_slower =
        paired.region_gain(region).mean + (kDoubt * error(paired, region)) < -Screening::kLeastGain;
    const bool judged_by_regions = separable_ && judge_of(group.front()) != whole();
    if (region == whole() ? measured && clearly_slower
                          : judged_by_regions && (!measured || clearly_slower)) {
      return;
    }
  }
  if (trials_.admit(*pruned)) build_ = pruned;
}

Seconds Incumbent::pruning_time() const {
  const Seconds each =
      env_.builder.typical_build() + (4 * fewest_pairs() * env_.runner.typical_run());
  return static_cast<double>(removal_groups().size()) * each;
}

void Incumbent::prune(Seconds reserve) {
  for (const std::vector<OverrideKey>& group : removal_groups()) {
    const Seconds least =
        (2 * env_.builder.typical_build()) + (2 * fewest_pairs() * env_.runner.typical_run());
    if (env_.progress.time_left() < reserve + least) return;
    try_without(group, reserve);
  }
}

}  // namespace truecost
