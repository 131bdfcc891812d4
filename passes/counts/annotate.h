// Gives a module the counts of its plan, in the form in which LLVM's passes know a profile.
#pragma once

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// Each function's counts are scaled so that this is hot, since they may come from several runs.
/// It leaves room for a count above 0, which LLVM would take as cold, in code that never ran.
inline constexpr std::uint64_t kHotCount = std::uint64_t{1} << 38;
/// Code with less hardly ever ran.
inline constexpr std::uint64_t kRareCount = kHotCount >> 12;

/// Call once the guard has set the early hazards. Returns whether any function got counts.
bool annotate(ModulePlan& plan, Module& module, const Host& host);

}  // namespace truecost::passes
