#pragma once

#include "daemon/jobs/build_tree.h"
#include "daemon/jobs/job_context.h"

namespace truecost {

/// Searches for a plan, confirms it on fresh runs, and serves it if it holds. The caller restores
/// the tree.
void tune(JobContext& job, BuildTree& tree);

}  // namespace truecost
