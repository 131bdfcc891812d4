// Serves the API on a Unix socket that only its owner can open, and on the network if so
// configured.
#pragma once

#include "daemon/service/server_config.h"
#include "support/locations.h"
#include "support/seconds.h"

namespace truecost {

/// Returns once it is told to stop, by an RPC or a signal; or, unless it listens on the network,
/// has had no call and no job for `idle_limit`. The caller holds the daemon's lock.
/// Given the `owner`, another host whose daemon has this home, it is a guest: it only serves plans.
void serve(const Locations& locations, const ServerConfig& config, Seconds idle_limit,
           const std::string& owner = "");

}  // namespace truecost
