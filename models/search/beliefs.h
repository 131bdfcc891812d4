// What a model expects of a setting on code with given features.
#pragma once

#include <optional>
#include <vector>

#include "models/records/compile_log.h"
#include "models/records/cost_model.h"

namespace truecost {

/// Like values of a threshold count as one. Nothing for an offer that its features do not describe.
std::optional<Setting> setting_of(const Offer& offer, int value);

/// Null where none is about that.
const Belief* belief_on(const std::vector<Belief>& beliefs, const Setting& setting,
                        const Features& features);

}  // namespace truecost
