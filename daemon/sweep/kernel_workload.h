#pragma once

#include "daemon/context/job_context.h"

namespace truecost {

/// Writes the swept transform's kernels into the job's scratch folder, and makes them its workload.
void use_built_in_kernels(JobContext& job);

}  // namespace truecost
