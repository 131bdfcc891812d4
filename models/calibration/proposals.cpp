#include "models/calibration/proposals.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/plan/catalogue.h"
#include "models/plan/codegen_knobs.h"
#include "models/plan/knobs.h"

namespace truecost {
namespace {

// A model is applied with no output check, so it steers only what LLVM runs and tests by default.
constexpr const char* kOffInLlvm = "LLVM has it off, so it needs an output check";
constexpr const char* kSlowsCore = "it can lower the clock for code that no kernel shows";
constexpr const char* kGrowsCode = "what it costs a large function shows in no kernel";

struct KnobRange {
  KnobId knob;
  std::vector<int> values;
  const char* unfit_to_serve = "";
};

std::vector<KnobRange> ranges() {
  return {{knob::kVectorizeMaxBandwidth, {1}},
          {knob::kVectorizeMaxInterleave, {1, 2, 8}},
          {knob::kVectorizeEpilogueMinWidth, {4, 8}},
          {knob::kSlpThreshold, {2, 5, 10, -3}},
          {knob::kUnrollRuntime, {0, 1}},
          {knob::kUnrollPartialThreshold, {0, 150}},
          {knob::kUnrollThreshold, {75}},
          {knob::kSelectSpeculation, {0, 8}},
          {knob::kCodegenLoopAlignment, {32, 64}},
          {knob::kVectorizeThreshold, {70, 150, 250}},
          {knob::kVectorizeRegisterBits, {128, 256}},
          {knob::kEarlyExitInterleave, {2, 4}},
          {knob::kSlpRegisterBits, {128, 256}},
          {knob::kSlpReductions, {0}},
          {knob::kVectorCombineEnable, {0}},
          {knob::kMatrixFuse, {0}},
          {knob::kMatrixTileSize, {2, 8}},
          {knob::kInlineExtraThreshold, {150, 400}, kGrowsCode},
          {knob::kUnrollThreshold, {600}, kGrowsCode},
          {knob::kVectorizeFoldTail, {1}, kOffInLlvm},
          {knob::kVectorizeRegisterBits, {512}, kSlowsCore},
          {knob::kNestInterchange, {1}, kOffInLlvm},
          {knob::kNestDistribute, {1}, kOffInLlvm}};
}

// The fit is held near LLVM's values, so it shows the direction and may stop short of flipping a
// decision. These are the powers of its factors that are tried.
constexpr std::array kStrengths = {1, 2, 3, 4, 6, 8, 12};
// More would magnify the noise in each of the many terms beneath a broad one.
constexpr int kMostBroadStrength = 2;
// What going further from LLVM's values must bring.
constexpr double kWorthAStep = 0.1;
constexpr std::size_t kCostProposals = 12;

std::set<Operation> parts_of(const CostFit& fit) {
  std::set<Operation> parts;
  for (const auto& [operation, use] : fit.uses()) {
    parts.insert({operation.knob});
    parts.insert({operation.knob, operation.op, operation.is_on_mask() ? "mask" : ""});
  }
  return parts;
}

std::string name_of(const std::string& transform, const Operation& part) {
  return fmt::format("{}: {}{}{}", transform, part.knob->name, part.op.empty() ? "" : " " + part.op,
                     part.type.empty() ? "" : " on masks");
}

}  // namespace

Plan model_setting(KnobId knob, int value) {
  return {{{.layer = Layer::kModel, .knob = knob}, value}};
}

std::vector<Proposal> threshold_proposals() {
  std::vector<Proposal> all;
  for (const KnobRange& range : ranges()) {
    for (const int value : range.values) {
      all.push_back({.name = fmt::format("{}={}", range.knob->name, value),
                     .transform = std::string(range.knob->transform),
                     .plan = model_setting(range.knob, value),
                     .unfit_to_serve = range.unfit_to_serve});
    }
  }
  return all;
}

std::vector<Proposal> cost_proposals(const std::string& transform, const CostFit& fit,
                                     const std::vector<Choice>& choices) {
  std::multimap<double, Proposal, std::greater<>> by_worth;
  for (const Operation& part : parts_of(fit)) {
    Proposal best{.name = name_of(transform, part), .transform = transform};
    double worth = 0;
    for (const int strength : kStrengths) {
      if (part.type.empty() && strength > kMostBroadStrength) break;
      Plan plan = fit.overrides(transform, strength, part);
      const double foreseen = foreseen_worth(choices, transform, plan);
      if (foreseen < worth + kWorthAStep) continue;
      worth = foreseen;
      best.plan = std::move(plan);
    }
    by_worth.emplace(worth, std::move(best));
  }
  std::vector<Proposal> all;
  const auto add = [&](const Proposal& proposal) {
    if (all.size() < kCostProposals && !proposal.plan.empty() &&
        std::ranges::count(all, proposal.plan, &Proposal::plan) == 0) {
      all.push_back(proposal);
    }
  };
  add({transform + ": all fitted costs", transform, fit.overrides(transform, 1)});
  for (const auto& [worth, proposal] : by_worth) add(proposal);
  return all;
}

Plan with_change(Plan model, const Plan& change) {
  std::erase_if(model, [&](const auto& old) {
    return std::ranges::any_of(change, [&](const auto& entry) {
      const CostMatch& match = entry.first.match;
      return entry.first.knob == old.first.knob && match.transform == old.first.match.transform &&
             (match.op.empty() || match.op == old.first.match.op) &&
             (match.type == "vector" || match.type == old.first.match.type);
    });
  });
  model.insert(change.begin(), change.end());
  return model;
}

}  // namespace truecost
