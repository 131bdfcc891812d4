// Counts how often the hot files' code runs: one instrumented build, and one run of each command.
#pragma once

#include "daemon/trial/build_tree.h"

namespace truecost {

/// For each unit, its functions' profile.counts. Throws Error, with the reason, where there are
/// none to be had.
std::map<CompileUnit*, Plan> count_workload(JobContext& job, BuildTree& tree,
                                            WorkloadRunner& workload, const Survey& survey);

}  // namespace truecost
