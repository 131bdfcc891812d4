#pragma once

#include "daemon/jobs/build_tree.h"
#include "daemon/jobs/job_context.h"

namespace truecost {

/// Runs one transform across its settings, and measures each. It serves nothing.
void sweep(JobContext& job, BuildTree& tree);

}  // namespace truecost
