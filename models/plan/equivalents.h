// How to make a knob's decision with the compiler alone.
#pragma once

#include <string>

#include "models/plan/plan.h"

namespace truecost {

/// Each is empty where there is none.
struct Equivalent {
  /// What to write at the loop, call or condition.
  std::string in_source;
  /// They act on the whole file.
  std::string flags;
};

Equivalent equivalent_of(const OverrideKey& key, int value, bool is_fortran);

}  // namespace truecost
