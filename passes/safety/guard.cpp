#include "passes/safety/guard.h"

#include "passes/compat/instrumentation.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

bool may_move_code(const FunctionState& function) {
  return function.near_plan || llvm::any_of(function.overrides, [&](const Override* entry) {
           return entry->knob->acts_early &&
                  !function.early.forbid(entry->knob, entry->fp_as_flags_allow);
         });
}

}  // namespace

Guard::Guard(ModulePlan& plan, Module& module, Host& host, std::shared_ptr<Overlays> overlays,
             const std::string& certificates, bool offers)
    : plan_(plan),
      stored_(certificates.empty() ? "" : certificates + '/' + plan.source_digest()),
      early_(plan, host, stored_),
      late_(plan, host, stored_, offers),
      pins_(plan.arithmetic(), *host.analyses, std::move(overlays), [this](const auto& function) {
        return is_twin(function) ? late_.is_pinned(function) : plan_.state_of(function).pinned;
      }) {
  if (is_before_link(plan.stage()) || option::unguarded) return;
  early_.judge(module, offers);
  if (is_link(plan.stage())) {
    late_.adopt_tuned_bodies(module);
    llvm::for_each(module, assume_masks);
  }
  mark_near_plan();
}

void Guard::judge_again(Module& module) {
  if (option::unguarded) return;
  early_.judge_again(module);
  for (FunctionState& function : plan_.functions()) function.near_plan = false;
  mark_near_plan();
}

// To inline a static function in one place can decide whether it is inlined in any other.
void Guard::mark_near_plan() {
  const bool moves_code = llvm::any_of(plan_.functions(), may_move_code);
  for (FunctionState& function : plan_.functions())
    function.near_plan = moves_code && !function.held;
}

void Guard::before_pass(StringRef pass, const llvm::Any& unit) {
  Function* function = function_of(unit);
  const bool twin = function != nullptr && is_twin(*function);
  if (!twin) {
    muted_.reset();
  } else if (!muted_) {
    muted_.emplace(function->getContext(), DiagnosticTap::kMuted);
  }
  if (function != nullptr && !twin)
    masks_.before_pass(pass, unit, plan_.state_of(*function).is_changed());
  pins_.before_pass(pass, unit);
}

void Guard::after_pass(StringRef pass) {
  pins_.after_pass(pass);
  masks_.after_pass(pass);
  if (pass == llvm_pass::kGlobalDce) late_.hide_carriers();
}

bool Guard::is_held(Module& module) {
  const auto held = [this](Function& function) {
    // Its own late knobs have a certificate of their own.
    const Function* twin = late_.bare_twin(function);
    return early_.held(function, twin == nullptr ? function : *twin);
  };
  return !early_.diverges() || llvm::all_of(own_functions(module), held);
}

bool Guard::undo_unless_held(Module& module) {
  if (is_held(module)) return false;
  late_.remove_twins();
  early_.make_bare(module);
  return true;
}

void Guard::secure(Module& module) {
  for (Function& function : own_functions(module)) {
    FunctionState& state = plan_.state_of(function);
    if (is_before_link(plan_.stage())) {
      mark_new_choices(function);
    } else {
      if (state.is_changed()) restore_masks(function);
      pins_.pin_for_good(function);
    }
    state.pinned = false;
    early_.keep_own_copy(function);
  }
}

}  // namespace truecost::passes
