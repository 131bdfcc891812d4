// Orders a file's functions by its profile, so that those which run together lie together.
#pragma once

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// Only if the plan says so.
void order_functions(ModulePlan& plan, Module& module, llvm::FunctionAnalysisManager& analyses);

}  // namespace truecost::passes
