#pragma once

#include "daemon/context/job_context.h"
#include "daemon/trial/build_tree.h"

namespace truecost {

/// Searches for a plan, confirms it on fresh runs, and serves it if it holds. The caller restores
/// the tree unless this has.
void tune(JobContext& job, BuildTree& tree);

}  // namespace truecost
