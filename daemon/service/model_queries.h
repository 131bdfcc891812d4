// Answers questions about stored cost models.
#pragma once

#include <truecost/v1/service.pb.h>

#include <vector>

namespace truecost {

/// The costs that the request's knob, operation and type select; an empty one selects all.
v1::GetCostResponse find_costs(const std::vector<v1::Model>& models,
                               const v1::GetCostRequest& request);

}  // namespace truecost
