// What a job's commands inherit from this process.
#pragma once

#include "support/process/process.h"

namespace truecost {

/// Call before any thread starts, since reading the umask changes it for a moment.
Surroundings own_surroundings();

}  // namespace truecost
