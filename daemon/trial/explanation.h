// Says what a plan did to each hot function, and keeps what a report needs to show it later.
#pragma once

#include "daemon/build/user_build.h"
#include "daemon/context/job_context.h"
#include "daemon/profile/program.h"
#include "models/records/job.h"

namespace truecost {

/// Adds places, sizes, decisions and settings to the result's functions, and stores their hot
/// loops. Both programs are watched and sampled; they are the same where nothing was accepted.
void explain_functions(JobContext& job, const std::vector<Region>& regions, const Program& before,
                       const Program& after, TuneResult& result);

/// Stores the unoptimized code of the files that a plan steers, with the plan of their baseline.
void keep_code(JobContext& job, UserBuild& builder, const std::vector<const Plan*>& plans,
               const Plan& baseline = {});

}  // namespace truecost
