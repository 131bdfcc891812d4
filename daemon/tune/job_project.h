#pragma once

#include "daemon/trial/trials.h"

namespace truecost {

/// Finds the project that the job's hot code belongs to, or makes one, and sees to it that every
/// hot compile will be served that project's plan. Returns its id.
std::string enrol_job(JobContext& job, UserBuild& build, const std::vector<Region>& regions);

}  // namespace truecost
