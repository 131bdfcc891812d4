// A calibration's result as text for a terminal.
#pragma once

#include <string>

#include "client/cli/job_text.h"

namespace truecost {

std::string calibration_text(const v1::CalibrateResult& result, Detail detail);

}  // namespace truecost
