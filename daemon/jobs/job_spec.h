#pragma once
#include "models/records/job.h"

namespace truecost {

/// Throws Error, naming the field, for a job that makes no sense.
void check_spec(const JobSpec& spec);

}  // namespace truecost
