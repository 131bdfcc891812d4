// Which beliefs may act on any compile, and as what overrides.
#pragma once

#include "models/records/cost_model.h"

namespace truecost {

bool may_serve(const Setting& setting);

/// For all functions, whatever their instruction set.
Override rule_of(const Belief& belief);

/// For each kind of vector operation that takes several times what LLVM charges for it.
std::vector<Override> cost_corrections(const std::vector<OperationCost>& costs);

}  // namespace truecost
