// From beliefs to a model: keeps the rules that help the training programs, and then tests the
// whole on the held-out ones.
#pragma once

#include <vector>

#include "models/calibration/experiment_runner.h"
#include "models/records/cost_model.h"

namespace truecost {

/// Gives the model its plan and proposals, while the runner has time.
void choose_rules(ExperimentRunner& runner, Model& model);

/// Withdraws each rule that slows one of them, and the whole plan unless that then wins.
void test_on_held_out(ExperimentRunner& runner, Model& model);

}  // namespace truecost
