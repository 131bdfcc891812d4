// Starts a server, waits until it is ready, puts a load on it, and stops it.
#pragma once

#include <functional>

#include "models/records/measurement.h"

namespace truecost {

/// It ends only if the server fails, so the server may also go into the background.
Command server_command(const Command& load, const ServerCommands& server);

struct ServerRun {
  /// Runs server_command until it is stopped.
  std::function<Completion(const std::stop_token&)> serve;
  std::function<void()> before_load;
  std::function<void()> after_load;
};

/// Fills in the completion, which is the load's but for the time and memory that all of it took, or
/// else the server's fault.
Measurement run_under_load(const Command& load, const ServerCommands& server, const ServerRun& run,
                           const std::stop_token& stop);

}  // namespace truecost
