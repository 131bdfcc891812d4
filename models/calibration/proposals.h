// The changes to LLVM's model that calibration tries.
#pragma once

#include <string>
#include <vector>

#include "models/calibration/choices.h"
#include "models/calibration/cost_fit.h"
#include "models/plan/plan.h"

namespace truecost {

struct Proposal {
  /// Such as "slp.threshold=4" or "slp: cost.shuffle".
  std::string name;
  /// The transform whose kernels show its effect.
  std::string transform;
  Plan plan;
  /// Why it is measured and never served, if so.
  std::string unfit_to_serve;
};

/// A setting for all code.
Plan model_setting(KnobId knob, int value);

/// Each transform across its thresholds, the most promising first.
std::vector<Proposal> threshold_proposals();
/// A transform's fitted costs all together, and then those parts of them that mend most `choices`.
std::vector<Proposal> cost_proposals(const std::string& transform, const CostFit& fit,
                                     const std::vector<Choice>& choices);

/// `change` replaces what `model` says of the same knobs for the same transform.
Plan with_change(Plan model, const Plan& change);

}  // namespace truecost
