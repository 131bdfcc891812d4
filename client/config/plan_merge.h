// Brings a plan file up to date with a store, and keeps the entries that the store knows nothing
// of.
#pragma once

#include <string>
#include <vector>

#include "models/records/compile.h"

namespace truecost {

struct MergedPlans {
  PlanSet plans;
  /// How many tables of the file stay that `served` lacks.
  std::size_t kept = 0;
  /// Each table of the file that goes, and why.
  std::vector<std::string> dropped;
};

/// All three are for one target, and the last two for one version of LLVM. `retired` has what the
/// store has served and no longer does, as `withdrawn`.
MergedPlans merge_plans(const PlanSet& file, const PlanSet& served, const PlanSet& retired);

}  // namespace truecost
