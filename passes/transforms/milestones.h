// Adds the calls by which a job ends a long run early; see models/plan/milestones.h.
#pragma once

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// Call before any pass, so that no plan can change how often a place is visited. `wanted` is
/// kMilestonesVariable's value. Returns whether it changed the code.
bool add_milestones(Module& module, StringRef unit, StringRef wanted);

}  // namespace truecost::passes
