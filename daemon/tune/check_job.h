// `truecost check --measure`: whether a plan file still beats the bare build.
#pragma once

#include "daemon/trial/build_tree.h"

namespace truecost {

/// Leaves its result in the job's record, and the tree as the plan file makes it.
void check_plan_file(JobContext& job, BuildTree& tree);

}  // namespace truecost
