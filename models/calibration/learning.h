// Turns measured decisions into beliefs: one tree for each setting.
#pragma once

#include <span>
#include <vector>

#include "models/calibration/regression_tree.h"
#include "models/records/cost_model.h"

namespace truecost {

/// The gain of the loop or function itself. A model is applied unasked, so a loss counts double.
Example example_of(const MeasuredDecision& decision);

/// Throws Error.
std::vector<Belief> learn(std::span<const MeasuredDecision> decisions);

}  // namespace truecost
