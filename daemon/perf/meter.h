// Measures a command with perf events or ptrace, its threads and child processes included.
#pragma once

#include <vector>

#include "models/records/measurement.h"

namespace truecost {

Measurement measure(const Command& command, MeterOptions options, const std::stop_token& stop);

/// Runs the commands at once, each pinned. Those on one CPU take turns every few milliseconds, so a
/// change in its speed falls on all alike. Their wall times mean nothing.
std::vector<Measurement> measure_together(const std::vector<Command>& commands,
                                          MeterOptions options, const std::stop_token& stop);

}  // namespace truecost
