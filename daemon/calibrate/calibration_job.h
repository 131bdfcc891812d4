// `truecost calibrate`: a cost model for each instruction set that this machine is built for.
#pragma once

#include "daemon/context/job_context.h"

namespace truecost {

/// Throws Error for a spec that cannot be run.
void check_calibration(const CalibrateSpec& spec);

/// Serves the models that beat LLVM's. Throws Error and Cancelled; what was measured is kept.
void calibrate(JobContext& job);

}  // namespace truecost
