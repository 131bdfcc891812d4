#include "models/search/sweep_plan.h"

#include <algorithm>

#include "models/catalogue.h"

namespace truecost {
namespace {

constexpr double kPromiseOfNextValue = 0.7;
// Knobs that the function was not seen to consult are shown too, after those that it was.
constexpr double kUnofferedWeight = 0.05;

struct Candidate {
  Plan plan;
  double promise = 0;
};
using Candidates = std::map<SweepSetting, Candidate>;

void add_offer(const Offer& offer, Candidates& narrow, Candidates& wide) {
  const Knob& knob = *find_knob(offer.lever.knob);
  Lever everywhere = offer.lever;
  everywhere.site.clear();
  Candidates& all = knob.moves_time || everywhere.layer != Layer::kFunction ? wide : narrow;
  double promise = knob.promise * offer.weight;
  for (const auto* values : {&offer.flipping_values, &knob.trial_values}) {
    for (const int value : *values) {
      if (value < knob.min || value > knob.max) continue;
      Candidate& candidate = all[{{.knob = everywhere.knob, .match = everywhere.match}, value}];
      candidate.plan[everywhere] = value;
      candidate.promise = std::max(candidate.promise, promise);
      promise *= kPromiseOfNextValue;
    }
  }
}

std::vector<const Candidates::value_type*> ranked(const Candidates& candidates) {
  std::vector<const Candidates::value_type*> order;
  for (const auto& entry : candidates) order.push_back(&entry);
  std::ranges::sort(order, std::greater(), [](const auto* entry) { return entry->second.promise; });
  return order;
}

void add_to(SweepBuild& build, std::size_t region, const Candidates::value_type& entry) {
  build.plan.insert(entry.second.plan.begin(), entry.second.plan.end());
  build.settings[region] = entry.first;
}

}  // namespace

bool is_part_of(std::string_view transform, std::string_view swept) {
  // Once an array intrinsic is inline, what is left to decide is how its loop is vectorized.
  return transform == swept || (swept == "fortran-reductions" && transform == "loop-vectorize");
}

bool steers(const Lever& lever, std::string_view swept) {
  const Knob* knob = find_knob(lever.knob);
  return knob != nullptr &&
         is_part_of(knob->is_cost ? lever.match.transform : knob->transform, swept);
}

std::vector<SweepBuild> plan_sweep(std::string_view transform,
                                   const std::vector<SweepSubject>& subjects, std::size_t whole) {
  Candidates wide;
  std::vector<SweepBuild> packed;
  for (const SweepSubject& subject : subjects) {
    Candidates narrow;
    bool consulted = false;
    for (const Offer& offer : subject.offers) {
      if (!steers(offer.lever, transform)) continue;
      add_offer(offer, narrow, wide);
      consulted = true;
    }
    for (const Knob& knob : knobs()) {
      if (!consulted || knob.transform != transform || knob.scope == Scope::kFile) continue;
      Offer unoffered{.lever = subject.place, .weight = kUnofferedWeight};
      unoffered.lever.knob = knob.name;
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
