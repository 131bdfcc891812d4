// Finds how little of a long run is enough to screen candidates on.
#pragma once

#include "daemon/trial/trial_builder.h"
#include "daemon/trial/workload_runner.h"

namespace truecost {

/// If it can, it gives the builder milestones and the runner's long commands a short form. It tells
/// the user either way.
void shorten_long_runs(JobContext& job, const Survey& survey, TrialBuilder& builder,
                       WorkloadRunner& runner);

}  // namespace truecost
