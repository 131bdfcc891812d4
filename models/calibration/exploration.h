// Measures decisions on the training programs: one setting in one place for each task and build.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/calibration/experiment_runner.h"
#include "models/records/cost_model.h"

namespace truecost {

using DecisionSink = std::function<void(const std::vector<MeasuredDecision>&)>;

/// The most promising first, while the runner has time. What is `known` of this CPU comes last.
void explore(ExperimentRunner& runner, const std::vector<Belief>& beliefs,
             std::span<const MeasuredDecision> known, const DecisionSink& keep);

}  // namespace truecost
