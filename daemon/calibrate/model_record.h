// A calibration's findings as the API gives them.
#pragma once

#include <string>
#include <vector>

#include "models/calibration/calibration.h"
#include "models/records/cost_model.h"

namespace truecost {

/// All but what names the model: its version, target, compiler, -march and metric.
Model record_of(const CalibratedModel& model, const std::vector<Kernel>& corpus,
                const std::string& isa);

}  // namespace truecost
