// Stands between a host's wrappers and the shared daemon. It keeps one connection for all of them,
// and watches the server's plans, so that most compiles make no call and build tools see a change.
#pragma once

#include "support/locations.h"

namespace truecost {

/// Returns when another relay does this work, when its socket is removed, or after a day with no
/// compile.
void relay_for_shared_daemon(const Locations& locations);

}  // namespace truecost
