// Makes a build tool compile a file again when its plan changes.
#pragma once

#include <filesystem>
#include <vector>

#include "client/wrapper/command/compile.h"
#include "client/wrapper/served/plan_origin.h"
#include "support/locations.h"

namespace truecost::wrapper {

/// The files whose dates change when the compile's plan may have. Creates those that are missing,
/// and leaves out those that it cannot create.
std::vector<std::filesystem::path> plan_dependencies(const Compile& compile,
                                                     const PlanOrigin& origin,
                                                     const Locations& locations);

/// Puts them in the dependency file that the compile has written, or else in the ledger.
void record_dependencies(const Compile& compile, const std::vector<std::filesystem::path>& files,
                         const Locations& locations);

}  // namespace truecost::wrapper
