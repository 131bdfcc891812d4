// Jobs and their results as JSON for scripts. The keys are the API's field names, but a speed-up is
// a number, with `interval` and `pairs` beside it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "daemon/store/store_reader.h"
#include "models/records/job.h"

namespace truecost {

/// One object: the result of a job that is done.
std::string result_json(const Job& job);
/// All that a report says of a job. Its candidates take the longest to read.
nlohmann::json job_json(const StoreReader& store, const Job& job, bool with_candidates = true);

}  // namespace truecost
