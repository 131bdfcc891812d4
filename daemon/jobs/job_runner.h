#pragma once

#include "daemon/jobs/job_context.h"

namespace truecost {

/// Throws Error, naming the field, for a job that makes no sense.
void check_spec(const v1::JobSpec& spec);

/// Runs a job to its end and writes how that went into its record. Whatever happens, the tree is
/// left as an ordinary build makes it.
void run_job(JobContext& job);

}  // namespace truecost
