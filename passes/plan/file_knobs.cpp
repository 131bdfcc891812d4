#include "passes/plan/file_knobs.h"

#include "models/plan/codegen_knobs.h"
#include "models/plan/knobs.h"
#include "passes/analysis/loop_weights.h"
#include "passes/compat/availability.h"
#include "passes/compat/flang.h"
#include "passes/compat/llvm_options.h"
#include "passes/compat/renamed.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

bool has_loop_nest(Function& function) {
  const LoopWeights unweighed(function, false);
  return llvm::any_of(unweighed.loops(), [](const auto* loop) { return !loop->isInnermost(); });
}

bool can_act(KnobId knob, Module& module, bool generates_code, const OverrideMatcher& plan) {
  if (!is_available(knob, module)) return false;
  if (knob->needs_profile && !plan.has_counts() && !option::awaits_profile) return false;
  if (knob == knob::kCodegenFunctionOrder) return generates_code;
  if (knob->compiler_option_prefix == "-mmlir") {
    return is_fortran(module) && (knob != knob::kFortranMatmulElemental ||
                                  llvm::any_of(own_functions(module), has_loop_nest));
  }
  return generates_code && !knob->compiler_option.empty() &&
         (triple_of(module).isX86() || !knob->compiler_option.starts_with("-x86-")) &&
         // Where the plan has the knob, the option is the wrapper's.
         (!user_gave(knob->compiler_option.substr(1)) ||
          std::ranges::count(plan.for_file(), knob, &Override::knob) > 0);
}

}  // namespace

std::vector<Option> offer_file_knobs(Module& module, const std::string& unit,
                                     const Freedom& freedom, bool generates_code,
                                     const OverrideMatcher& plan) {
  std::vector<Option> options;
  for (const KnobId knob : knobs()) {
    if (!can_act(knob, module, generates_code, plan)) continue;
    // A knob of the front end's changes the very code that a certificate would start from.
    const Hazards hazards{.inexact = freedom.is_inexact(),
                          .strict = freedom.arithmetic,
                          .unproven = freedom.asks_optimizer};
    options.push_back({.key = {.layer = Layer::kFile,
                               .unit = unit,
                               .knob = knob,
                               .fp_as_flags_allow = hazards.need_consent(knob)},
                       .current = knob->llvm_value(),
                       .withheld = hazards.forbid(knob)});
  }
  return options;
}

const Override* find_unsafe(ArrayRef<const Override*> overrides, ArrayRef<Option> offered) {
  for (const Option& option : offered) {
    const auto* in_force = std::ranges::find(overrides, option.key.knob, &Override::knob);
    if (in_force == overrides.end() || (*in_force)->value == option.current) continue;
    const bool freed = option.key.fp_as_flags_allow && (*in_force)->fp_as_flags_allow;
    if (option.withheld && !freed) return *in_force;
  }
  return nullptr;
}

}  // namespace truecost::passes
