// The gRPC service, on a Unix socket that only its owner can open.
#pragma once

#include "models/seconds.h"
#include "proto/locations.h"

namespace truecost {

/// Returns once it is told to stop, by an RPC or a signal, or has had no call and no job for
/// `idle_limit`. The caller holds the daemon's lock.
void serve(const Locations& locations, Seconds idle_limit);

}  // namespace truecost
