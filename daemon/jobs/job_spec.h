#pragma once

#include <truecost/v1/job.pb.h>

namespace truecost {

/// Throws Error, naming the field, for a job that makes no sense.
void check_spec(const v1::JobSpec& spec);

}  // namespace truecost
