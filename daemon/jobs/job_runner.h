#pragma once

#include <functional>

#include "daemon/context/job_context.h"

namespace truecost {

/// Runs a job to its end, from its checkpoints if it has any, and writes how that went into its
/// record. Whatever happens, the tree is left as an ordinary build makes it. `on_start` is called
/// once the record says where it measures.
void run_job(JobContext& job, const std::function<void()>& on_start);

}  // namespace truecost
