#include "models/calibration/learning.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "models/calibration/rules.h"

namespace truecost {
namespace {

using Decisions = std::vector<const MeasuredDecision*>;

// No one decision has more say than a doubling.
constexpr double kLargestGain = std::numbers::ln2;
// What the place of code in memory, or another input, can do.
constexpr double kChance = 0.04;
constexpr double kLeastShare = 0.25;
constexpr std::size_t kFewestDecisions = 4;
constexpr std::size_t kFolds = 8;
constexpr int kTreeDepth = 2;

double own_gain(const MeasuredDecision& decision) {
  return std::clamp(decision.gain / std::max(decision.share, kLeastShare), -kLargestGain,
                    kLargestGain);
}

double own_error(const MeasuredDecision& decision) {
  return decision.error / std::max(decision.share, kLeastShare);
}

/// The part of its gain that is beyond doubt.
double sure_gain(const MeasuredDecision& decision) {
  return std::max(0.0, own_gain(decision) - (2 * own_error(decision)) - kChance);
}

// Before inlining ends, a setting can make a function vanish into its caller.
bool only_moved_time(const MeasuredDecision& decision) {
  const KnobId knob = decision.setting.knob;
  return knob->acts_early && !knob->moves_time && std::abs(decision.gain) > 2 * kLargestGain;
}

struct Leaf {
  Condition when;
  Decisions decisions;
  double weight = 0;
  /// Weighted sums.
  double gain = 0;
  double worth = 0;
  double sure = 0;
  std::set<std::string> programs;
  std::set<std::string> winners;

  void add(const MeasuredDecision& decision) {
    const Example example = example_of(decision);
    decisions.push_back(&decision);
    weight += example.weight;
    gain += example.weight * own_gain(decision);
    worth += example.weight * example.target;
    sure += example.weight * sure_gain(decision);
    programs.insert(decision.program);
    if (sure_gain(decision) > 0) winners.insert(decision.program);
  }

  [[nodiscard]] bool pays() const { return winners.size() >= 2 && worth > kChance * weight; }
};

std::vector<Leaf> leaves_of(const Decisions& decisions, int depth) {
  std::vector<Example> examples;
  for (const MeasuredDecision* decision : decisions) examples.push_back(example_of(*decision));
  std::vector<Leaf> leaves;
  for (const Condition& when : grow_tree(examples, depth)) {
    Leaf& leaf = leaves.emplace_back(Leaf{.when = when});
    for (const MeasuredDecision* decision : decisions) {
      if (when.holds(decision->features)) leaf.add(*decision);
    }
  }
  return leaves;
}

/// What the leaves that pay are worth to programs that their tree has not seen.
double worth_elsewhere(const Decisions& decisions, int depth) {
  std::map<std::string, std::size_t> folds;
  for (const MeasuredDecision* decision : decisions)
    folds.emplace(decision->program, folds.size() % kFolds);
  Leaf acted;
  for (std::size_t fold = 0; fold < std::min(kFolds, folds.size()); ++fold) {
    Decisions seen;
    Decisions unseen;
    for (const MeasuredDecision* decision : decisions)
      (folds[decision->program] == fold ? unseen : seen).push_back(decision);
    for (const Leaf& leaf : leaves_of(seen, depth)) {
      for (const MeasuredDecision* decision : unseen) {
        if (leaf.pays() && leaf.when.holds(decision->features)) acted.add(*decision);
      }
    }
  }
  return acted.winners.empty() ? 0 : acted.worth;
}

/// That of the tree which carries over best, if any does. A deeper one must be clearly better.
std::optional<int> trusted_depth(const Decisions& decisions) {
  constexpr double kClearlyBetter = 1.2;
  std::optional<int> best;
  double most = 0;
  for (int depth = 0; depth <= kTreeDepth; ++depth) {
    if (std::ranges::none_of(leaves_of(decisions, depth), &Leaf::pays)) continue;
    if (const double worth = worth_elsewhere(decisions, depth); worth > kClearlyBetter * most) {
      best = depth;
      most = worth;
    }
  }
  return best;
}

// A tree knows nothing of code far larger than any that it has seen.
Condition within_experience(const Leaf& leaf) {
  int largest = 0;
  for (const MeasuredDecision* decision : leaf.decisions)
    largest = std::max(largest, decision->features[Feature::kSize]);
  return leaf.when.with({Feature::kSize, /*is_least=*/false, 2 * (largest + 1)});
}

double promise_of(const Leaf& leaf, const Leaf& all) {
  constexpr double kPriorWeight = 4;
  constexpr double kLeastPromise = 0.3;
  constexpr double kMostPromise = 4;
  if (all.sure == 0) return 1;
  const double average = all.sure / all.weight;
  const double own = (leaf.sure + (kPriorWeight * average)) / (leaf.weight + kPriorWeight);
  return std::clamp(own / average, kLeastPromise, kMostPromise);
}

}  // namespace

Example example_of(const MeasuredDecision& decision) {
  const double gain = own_gain(decision);
  return {.features = decision.features,
          .target = gain > 0 ? gain : 2 * gain,
          .weight = 1 / (1 + std::pow(own_error(decision) / (2 * kChance), 2))};
}

std::vector<Belief> learn(std::span<const MeasuredDecision> decisions) {
  std::map<Setting, Decisions> by_setting;
  Leaf all;
  for (const MeasuredDecision& decision : decisions) {
    if (only_moved_time(decision)) continue;
    by_setting[decision.setting].push_back(&decision);
    all.add(decision);
  }
  std::vector<Belief> beliefs;
  for (const auto& [setting, own] : by_setting) {
    if (own.size() < kFewestDecisions) continue;
    const std::optional<int> depth = may_serve(setting) ? trusted_depth(own) : std::nullopt;
    for (const Leaf& leaf : leaves_of(own, depth.value_or(kTreeDepth))) {
      if (leaf.decisions.empty()) continue;
      const bool confident = depth && leaf.pays();
      beliefs.push_back({.setting = setting,
                         .when = confident ? within_experience(leaf) : leaf.when,
                         .speedup = std::exp(leaf.gain / leaf.weight),
                         .promise = promise_of(leaf, all),
                         .decisions = static_cast<unsigned>(leaf.decisions.size()),
                         .programs = static_cast<unsigned>(leaf.programs.size()),
                         .confident = confident});
    }
  }
  return beliefs;
}

}  // namespace truecost
