// Finds an ordinary compile's plan: in the file that TRUECOST_PLAN names, or else with the daemon.
#pragma once

#include "client/wrapper/served/flag_cache.h"

namespace truecost::wrapper {

/// Keeps them in `cache`. Throws Error where there is no plan to be had, or in strict mode only a
/// doubtful one.
PlanFlags work_out_flags(const Compile& compile, const Locations& locations,
                         const FlagCache& cache);

/// Tells the daemon, if it runs, that the command failed with its plan and not without.
void report_failure(const CompilerCommand& command);
/// Has the wrapper do only that.
inline constexpr const char* kReportFailureVariable = "TRUECOST_REPORT_FAILURE";

}  // namespace truecost::wrapper
