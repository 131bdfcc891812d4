// A calibration's findings as the API gives them.
#pragma once

#include <truecost/v1/model.pb.h>

#include <string>
#include <vector>

#include "models/calibration/calibration.h"

namespace truecost {

/// All but what names the model: its version, target, compiler, -march and metric.
v1::Model to_message(const CalibratedModel& model, const std::vector<Kernel>& corpus,
                     const std::string& isa);

}  // namespace truecost
