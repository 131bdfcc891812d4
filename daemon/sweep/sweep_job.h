#pragma once

#include "daemon/context/job_context.h"
#include "daemon/trial/build_tree.h"

namespace truecost {

/// Runs one transform across its settings, and measures each. It serves nothing.
void sweep(JobContext& job, BuildTree& tree);

}  // namespace truecost
