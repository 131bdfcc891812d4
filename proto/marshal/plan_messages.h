// Converts plans between their native types and the API's messages.
#pragma once

#include <truecost/v1/service.pb.h>

#include "models/plan/plan.h"

namespace truecost {

OverrideKey to_key(const v1::Override& message);
/// Throws Error for a format version or an override that this release does not know.
Plan from_message(const v1::Plan& message);
v1::Override to_message(const OverrideKey& key, int value);
v1::Plan to_message(const Plan& plan);

/// As the store and plan files key them.
std::string flags_of(const v1::Compile& compile);

}  // namespace truecost
