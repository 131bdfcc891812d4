// The part of a unit that hands its functions' plans to link-time optimization, and takes them
// there.
#include <llvm/IR/Module.h>

#include "passes/carried_plan.h"
#include "passes/safety/twins.h"
#include "passes/unit.h"

namespace truecost::passes {

void Unit::hand_over(llvm::Module& module) {
  // Most functions have only the model, whose text is long.
  std::map<std::vector<const Override*>, std::string> texts;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || is_twin(function)) continue;
    const FunctionState& state = state_of(function);
    if (state.carried.empty() && !state.observed) continue;
    std::string& text = texts[state.carried];
    if (text.empty()) text = plan_text(state.carried);
    carry(function, {.name = state.name,
                     .unit = state.unit,
                     .fingerprint = state.fingerprint,
                     .overrides = text,
                     .watched = state.watched,
                     .observed = state.observed,
                     .has_model = state.has_model});
  }
}

void Unit::take_over(const llvm::Function& function, FunctionState& state) {
  state.name = unpromoted(function.getName());
  const std::optional<CarriedPlan> carried = carried_by(function);
  if (!carried) return;
  const auto [plan, is_new] = carried_plans_.try_emplace(carried->overrides.data());
  if (is_new) {
    if (llvm::Error error = parse_plan(carried->overrides).moveInto(plan->second)) {
      function.getContext().emitError("truecost: " + llvm::toString(std::move(error)));
    }
  }
  for (const Override& entry : plan->second.overrides) state.overrides.push_back(&entry);
  state.name = carried->name;
  state.unit = carried->unit;
  state.fingerprint = carried->fingerprint;
  state.watched = watching_ && carried->watched;
  state.observed = watching_ && carried->observed;
  state.has_model = carried->has_model;
}

bool Unit::may_set_options() const {
  return llvm::any_of(carried_plans_, [](const auto& plan) {
    return llvm::any_of(plan.second.overrides, [](const Override& entry) {
      return !entry.knob->llvm_option.empty() || entry.knob->transform == "loop-nest" ||
             entry.knob->transform == "select";
    });
  });
}

}  // namespace truecost::passes
