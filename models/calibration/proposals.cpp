#include "models/calibration/proposals.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "models/catalogue.h"

namespace truecost {
namespace {

// A model is applied with no output check, so it steers only what LLVM runs and tests by default.
constexpr const char* kOffInLlvm = "LLVM has it off, so it needs an output check";
constexpr const char* kSlowsCore = "it can lower the clock for code that no kernel shows";

struct Range {
  const char* knob;
  std::vector<int> values;
  const char* unfit_to_serve = "";
};

std::vector<Range> ranges() {
  return {{"vectorize.max-bandwidth", {1}},
          {"vectorize.max-interleave", {1, 2}},
          {"vectorize.epilogue-min-width", {4, 8}},
          {"slp.threshold", {2, 5, 10, -3}},
          {"inline.extra-threshold", {150, 400}},
          {"unroll.runtime", {0, 1}},
          {"unroll.partial-threshold", {0, 150}},
          {"unroll.threshold", {75, 600}},
          {"select.speculation", {0, 8}},
          {"codegen.loop-alignment", {32, 64}},
          {"vectorize.threshold", {70, 150, 250}},
          {"vectorize.register-bits", {128, 256}},
          {"early-exit.interleave", {2, 4}},
          {"slp.register-bits", {128, 256}},
          {"slp.reductions", {0}},
          {"vector-combine.enable", {0}},
          {"matrix.fuse", {0}},
          {"matrix.tile-size", {2, 8}},
          {"vectorize.fold-tail", {1}, kOffInLlvm},
          {"vectorize.register-bits", {512}, kSlowsCore},
          {"nest.interchange", {1}, kOffInLlvm},
          {"nest.distribute", {1}, kOffInLlvm}};
}

}  // namespace

Plan model_setting(const std::string& knob, int value) {
  return {{{.layer = Layer::kModel, .knob = knob}, value}};
}

std::vector<Proposal> threshold_proposals() {
  std::vector<Proposal> all;
  for (const Range& range : ranges()) {
    for (const int value : range.values) {
      all.push_back({.name = fmt::format("{}={}", range.knob, value),
                     .transform = std::string(find_knob(range.knob)->transform),
                     .plan = model_setting(range.knob, value),
                     .unfit_to_serve = range.unfit_to_serve});
    }
  }
  return all;
}

std::vector<Proposal> cost_proposals(const std::string& transform, const CostFit& fit) {
  std::vector<Proposal> all;
  const auto add = [&](const std::string& what, Plan plan) {
    if (!plan.empty() && std::ranges::count(all, plan, &Proposal::plan) == 0) {
      all.push_back({transform + ": " + what, transform, std::move(plan)});
    }
  };
  add("all fitted costs", fit.overrides(transform, 1));
  // The fit is held near LLVM's values, which may stop short of flipping a decision.
  std::set<Operation> parts;
  for (const auto& [operation, use] : fit.uses()) {
    parts.insert({operation.knob});
    // A CPU can be good at a kind of load and bad at the store that mirrors it.
    if (operation.op == "load" || operation.op == "store") {
      parts.insert({operation.knob, operation.op});
    }
  }
  for (const int strength : {1, 2}) {
    for (const Operation& part : parts) {
      add(fmt::format("fitted {}{}{}", part.knob, part.op.empty() ? "" : " " + part.op,
                      strength == 1 ? "" : ", squared"),
          fit.overrides(transform, strength, part));
    }
  }
  return all;
}

Plan with_change(Plan model, const Plan& change) {
  std::erase_if(model, [&](const auto& old) {
    return std::ranges::any_of(change, [&](const auto& entry) {
      const CostMatch& match = entry.first.match;
      return entry.first.knob == old.first.knob && match.transform == old.first.match.transform &&
             (match.op.empty() || match.op == old.first.match.op);
    });
  });
  model.insert(change.begin(), change.end());
  return model;
}

}  // namespace truecost
