// How often LLVM, and a model, choose the wrong vector width for held-out loops.
#pragma once

#include "models/calibration/experiment_runner.h"
#include "models/records/cost_model.h"

namespace truecost {

/// Times other widths for the main loops of the model's kernels, while the runner has time.
void measure_widths(ExperimentRunner& runner, Model& model);

}  // namespace truecost
