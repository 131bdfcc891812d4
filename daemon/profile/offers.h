// Weighs the knobs that the plugin offered by the time that they bear on.
#pragma once

#include <vector>

#include "daemon/profile/loop_regions.h"
#include "daemon/profile/program.h"

namespace truecost {

/// For each region of a watched program, the knobs that its code depended on. A loop's weight is
/// its part of the samples, where the line tables tell that. `fp_as_flags_allow` adds the withheld
/// knobs that it frees.
std::vector<std::vector<Offer>> offers_of(const Program& program,
                                          const std::vector<Region>& functions,
                                          const LoopRegions& loops, bool fp_as_flags_allow);

}  // namespace truecost
