// The part of `truecost status` that the wrappers have noted.
#pragma once

#include <string>

#include "support/locations.h"

namespace truecost {

/// Counts of compiles, stale entries and stale objects. Empty where there are none.
std::string build_status(const Locations& locations);

}  // namespace truecost
