// rustc's own build stays the one to beat, but only one whose crates are joined can be watched.
#pragma once

#include "daemon/trial/build_tree.h"

namespace truecost {

/// Makes those Rust programs hot that the run executes, and returns the plan that joins their
/// crates.
Plan join_crates(UserBuild& build, const Survey& survey);

/// Builds and runs that plan, and makes it the one that trials start from.
void survey_joined(JobContext& job, BuildTree& tree, WorkloadRunner& runner, Survey& survey,
                   Plan plan);

}  // namespace truecost
