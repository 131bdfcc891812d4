// Times single operations, to hold against LLVM's costs for them.
#pragma once

#include <string>
#include <vector>

#include "daemon/calibrate/workbench.h"
#include "models/calibration/probes.h"
#include "models/records/cost_model.h"

namespace truecost {

/// Gives the model its costs and their unit. Throws Error.
void measure_costs(Workbench& bench, const std::filesystem::path& folder, const std::string& flags,
                   const std::vector<Probe>& probes, Model& model);

}  // namespace truecost
