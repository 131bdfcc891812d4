// Chooses the places at which long runs are ended early; see models/plan/milestones.h.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/seconds.h"

namespace truecost {

/// The start of one command's run, with every place reporting its visits.
struct Census {
  std::string output;
  Seconds length{};
};

/// For each, a place that it visits all along, and as seldom as can be. No command visits it often
/// enough to be slowed. Nothing where there is none.
std::vector<std::optional<std::string>> choose_milestones(const std::vector<Census>& censuses);

}  // namespace truecost
