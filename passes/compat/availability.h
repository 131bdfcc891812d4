// The knobs that this version of LLVM lacks for the target, or cannot be trusted with.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>

#include "models/plan/catalogue.h"

namespace truecost::passes {

/// Any other is not offered, and is reported as left out of a plan that has it.
bool is_available(const Knob& knob, const llvm::Module& module);

/// Whether the vectorizer would ignore a forced interleave count that is wrong for the loop, or
/// else no count can be.
bool may_force_interleaving(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses);

}  // namespace truecost::passes
