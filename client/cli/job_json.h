// Jobs and their results as JSON for scripts. The keys are the API's field names, but a speed-up is
// a number, with `interval` and `pairs` beside it.
#pragma once

#include <truecost/v1/job.pb.h>

#include <map>
#include <string>
#include <vector>

namespace truecost {

struct ReportedJob {
  v1::Job job;
  /// Its candidate builds, counted by how they ended.
  std::map<std::string, int> outcomes;
};

/// One object: the result of a job that is done.
std::string result_json(const v1::Job& job);

/// One object, with the list `jobs`.
std::string report_json(const std::vector<ReportedJob>& jobs);

}  // namespace truecost
