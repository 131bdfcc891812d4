// One shallow tree, trained by XGBoost.
#pragma once

#include <span>
#include <vector>

#include "models/plan/features.h"

namespace truecost {

struct Example {
  Features features;
  double target = 0;
  double weight = 1;
};

/// The conditions of its leaves, of which any code meets exactly one. Throws Error.
std::vector<Condition> grow_tree(std::span<const Example> examples, int depth);

}  // namespace truecost
