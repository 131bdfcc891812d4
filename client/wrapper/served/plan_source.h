// Finds an ordinary compile's plan: in a plan file, or else with a daemon. Only the full wrapper
// has these functions; see hand_over.cpp.
#pragma once

#include "client/wrapper/served/flag_cache.h"

namespace truecost::wrapper {

/// Keeps them in `cache`. Throws Error where there is no plan to be had, or in strict mode only a
/// doubtful one.
PlanFlags work_out_flags(const Compile& examined, const PlanOrigin& origin,
                         const Locations& locations, const FlagCache& cache);

/// As plan_named_in.
std::filesystem::path read_plan_key(const CompilerCommand& command,
                                    const std::filesystem::path& config);

/// Serves as this host's relay to the shared daemon.
void relay(const Locations& locations);

/// Tells the daemon, if it runs, that the command failed with its plan and not without.
void report_failure(const CompilerCommand& command);
/// Has the wrapper do only that.
inline constexpr const char* kReportFailureVariable = "TRUECOST_REPORT_FAILURE";

}  // namespace truecost::wrapper
