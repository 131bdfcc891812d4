// One setting that was measured in one place, with what that code was like. Models learn from
// these.
#pragma once

#include <string>

#include "models/plan/plan.h"

namespace truecost {

/// A knob's value, wherever it is set.
struct Setting {
  KnobId knob;
  CostMatch match;
  int value = 0;

  auto operator<=>(const Setting&) const = default;
};

struct MeasuredDecision {
  /// The project or library. Its decisions are not independent of each other.
  std::string program;
  Setting setting;
  Features features;
  /// The logarithm of the speed-up of the code that was timed, and its standard error.
  double gain = 0;
  double error = 0;
  /// Of that code's time, the part that the setting bears on.
  double share = 1;
};

}  // namespace truecost
