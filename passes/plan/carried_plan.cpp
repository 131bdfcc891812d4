#include "passes/plan/carried_plan.h"

#include <array>

#include "passes/compat/remarks.h"

namespace truecost::passes {
namespace {

// The names, the overrides as JSON, and the flags. Another layout needs another kind, since objects
// outlive a version of the plugin.
constexpr StringLiteral kKind = "truecost.plan.2";
constexpr std::array kNames = {&FunctionState::name, &FunctionState::unit,
                               &FunctionState::fingerprint};
constexpr std::array kFlags = {&FunctionState::watched, &FunctionState::observed,
                               &FunctionState::has_model};

}  // namespace

bool carries_plan(const Function& function) { return function.hasMetadata(kKind); }

void CarriedPlans::hand_over(const FunctionState& state, Function& function) {
  if (state.carried.empty() && !state.observed) return;
  std::string& text = texts_[state.carried];
  if (text.empty()) text = plan_text(state.carried);
  llvm::LLVMContext& context = function.getContext();
  llvm::SmallVector<llvm::Metadata*> fields;
  for (const auto name : kNames) fields.push_back(llvm::MDString::get(context, state.*name));
  fields.push_back(llvm::MDString::get(context, text));
  for (const auto flag : kFlags)
    fields.push_back(llvm::MDString::get(context, state.*flag ? "1" : ""));
  function.setMetadata(kKind, llvm::MDTuple::get(context, fields));
}

void CarriedPlans::take_over(const Function& function, FunctionState& state) {
  state.name = unpromoted(function.getName());
  const llvm::MDNode* fields = function.getMetadata(kKind);
  if (fields == nullptr) return;
  auto next = [field = fields->op_begin()]() mutable {
    return llvm::cast<llvm::MDString>(*field++);
  };
  for (const auto name : kNames) state.*name = next()->getString();
  const llvm::MDString* text = next();
  for (const auto flag : kFlags) state.*flag = next()->getLength() > 0;
  const auto [plan, is_new] = parsed_.try_emplace(text);
  if (is_new) report(*function.getParent(), parse_plan(text->getString()).moveInto(plan->second));
  for (const Override& entry : plan->second.overrides) state.overrides.push_back(&entry);
}

bool CarriedPlans::may_set_options() const {
  return llvm::any_of(parsed_, [](const auto& plan) {
    return llvm::any_of(plan.second.overrides, [](const Override& entry) {
      return !entry.knob->llvm_option.empty() || entry.knob->transform == "loop-nest" ||
             (entry.knob->options.size() > 0 && !entry.knob->is_in_codegen());
    });
  });
}

}  // namespace truecost::passes
