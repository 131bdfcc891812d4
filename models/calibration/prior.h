// The decisions that ship with truecost, as bench/prior.py writes them.
#pragma once

#include <string>
#include <vector>

#include "models/records/decision.h"

namespace truecost {

/// Throws Error for a row that is none.
std::vector<MeasuredDecision> parse_prior(const std::string& csv);

/// They were measured on another CPU, so each says less of this one.
std::vector<MeasuredDecision> from_elsewhere(std::vector<MeasuredDecision> decisions);

}  // namespace truecost
