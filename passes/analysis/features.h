// Describes the code that a decision is about, as it is before the decision is made.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>

#include "models/plan/features.h"
#include "passes/compat/llvm_names.h"

namespace truecost::passes {

Features features_of(const Function& function, const llvm::TargetTransformInfo& tables);
Features features_of(const Loop& loop, const llvm::TargetTransformInfo& tables);
/// `around` are those of its loop, if it has one.
Features features_of(const llvm::SelectInst& select, Features around);
/// `callee` are those of the function that it calls.
Features features_of(const llvm::CallBase& call, Features callee);

std::uint64_t bytes_of_locals(const Function& function);

}  // namespace truecost::passes
