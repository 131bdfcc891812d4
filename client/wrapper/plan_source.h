// Finds an ordinary compile's plan: in the file that TRUECOST_PLAN names, or else with the daemon.
#pragma once

#include <filesystem>
#include <vector>

#include "client/wrapper/compile.h"
#include "models/plan.h"
#include "proto/locations.h"

namespace truecost::wrapper {

struct ServedPlan {
  Plan overrides;
  /// The fingerprints of entries for these files that were made for other text or other flags.
  std::vector<std::string> stale;
};

/// There is a plan file, or a store.
bool has_plans(const Locations& locations);

/// Throws Error where there is no plan to be had, or in strict mode only a doubtful one.
ServedPlan served_plan(const Compile& compile, const Locations& locations);

/// The files whose dates change when the compile's plan may have. Creates those that are missing,
/// and leaves out those that it cannot create.
std::vector<std::filesystem::path> plan_dependencies(const Compile& compile,
                                                     const Locations& locations);

/// Puts them in the dependency file that the compile has written, or else in the ledger.
void record_dependencies(const Compile& compile, const std::vector<std::filesystem::path>& files,
                         const Locations& locations);

}  // namespace truecost::wrapper
