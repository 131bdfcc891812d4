// Tells the user, `truecost status` and `truecost check` which entries of its plan a compile used.
#pragma once

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// Call when the optimizer is done. It is silent unless an ordinary build's wrapper runs it.
void report_plan_use(ModulePlan& plan, Module& module);

}  // namespace truecost::passes
