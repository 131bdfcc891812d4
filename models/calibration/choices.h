// Foresees what other costs would make a transform choose, so that only promising ones are built.
#pragma once

#include <string>
#include <vector>

#include "models/calibration/evidence.h"
#include "models/plan/plan.h"

namespace truecost {

struct KernelForm {
  Prices prices;
  /// Over the form that LLVM chose.
  double gain = 0;
};

/// The timed forms of one kernel.
struct Choice {
  Prices chosen;
  std::vector<KernelForm> others;
};

/// As Effect::worth, if `transform` took the form that `plan` makes cheapest in each choice.
double foreseen_worth(const std::vector<Choice>& choices, const std::string& transform,
                      const Plan& plan);

}  // namespace truecost
