#include "models/search/sweep_plan.h"

#include <algorithm>

#include "models/plan/catalogue.h"

namespace truecost {
namespace {

constexpr double kPromiseOfNextValue = 0.7;
// Knobs that the function was not seen to consult are shown too, after those that it was.
constexpr double kUnofferedWeight = 0.05;

struct RankedPlan {
  Plan plan;
  double promise = 0;
};
using RankedPlans = std::map<SweepSetting, RankedPlan>;

void add_offer(const Offer& offer, RankedPlans& narrow, RankedPlans& wide) {
  const Knob& knob = offer.key.knob;
  OverrideKey everywhere = offer.key;
  everywhere.site.clear();
  RankedPlans& all = knob.moves_time || everywhere.layer != Layer::kFunction ? wide : narrow;
  double promise = knob.promise * offer.weight;
  for (const std::span<const int> values :
       {std::span(offer.flipping_values), std::span(knob.trial_values)}) {
    for (const int value : values) {
      const bool is_llvms = knob.knows_llvm_value() && value == offer.current;
      if (value < knob.min || value > knob.max || is_llvms) continue;
      RankedPlan& candidate = all[{{.knob = everywhere.knob, .match = everywhere.match}, value}];
      candidate.plan[everywhere] = value;
      candidate.promise = std::max(candidate.promise, promise);
      promise *= kPromiseOfNextValue;
    }
  }
}

std::vector<const RankedPlans::value_type*> ranked(const RankedPlans& candidates) {
  std::vector<const RankedPlans::value_type*> order;
  for (const auto& entry : candidates) order.push_back(&entry);
  std::ranges::sort(order, std::greater(), [](const auto* entry) { return entry->second.promise; });
  return order;
}

void add_to(SweepBuild& build, std::size_t region, const RankedPlans::value_type& entry) {
  build.plan.insert(entry.second.plan.begin(), entry.second.plan.end());
  build.settings[region] = entry.first;
}

}  // namespace

bool is_part_of(std::string_view transform, std::string_view swept) {
  // Once an array intrinsic is inline, what is left to decide is how its loop is vectorized.
  return transform == swept || (swept == "fortran-reductions" && transform == "loop-vectorize");
}

bool steers(const OverrideKey& key, std::string_view swept) {
  const KnobId knob = key.knob;
  return is_part_of(knob->is_cost ? key.match.transform : knob->transform, swept);
}

std::vector<SweepBuild> plan_sweep(std::string_view transform,
                                   const std::vector<SweepSubject>& subjects, std::size_t whole) {
  RankedPlans wide;
  std::vector<SweepBuild> packed;
  for (const SweepSubject& subject : subjects) {
    RankedPlans narrow;
    bool consulted = false;
    for (const Offer& offer : subject.offers) {
      if (!steers(offer.key, transform)) continue;
      add_offer(offer, narrow, wide);
      consulted = true;
    }
    for (const Knob& knob : knobs()) {
      if (!consulted || knob.transform != transform || knob.scope == Scope::kFile ||
          knob.needs_profile || knob.knows_llvm_value())
        continue;
      Offer unoffered{.key = subject.place, .weight = kUnofferedWeight};
      unoffered.key.knob = knob;
      add_offer(unoffered, narrow, wide);
    }
    const auto order = ranked(narrow);
    packed.resize(std::max(packed.size(), order.size()));
    for (std::size_t i = 0; i < order.size(); ++i) add_to(packed[i], subject.region, *order[i]);
  }

  std::vector<SweepBuild> builds;
  const auto order = ranked(wide);
  for (std::size_t i = 0; i < std::max(order.size(), packed.size()); ++i) {
    if (i < order.size()) add_to(builds.emplace_back(), whole, *order[i]);
    if (i < packed.size()) builds.push_back(std::move(packed[i]));
  }
  return builds;
}

}  // namespace truecost
