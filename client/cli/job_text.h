// Jobs and their results as text for a terminal.
#pragma once

#include <truecost/v1/job.pb.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace truecost {

enum class Detail : std::uint8_t { kBrief, kFull };

/// Such as "running".
std::string state_name(const v1::Job& job);

/// When it was submitted.
std::string created(const v1::Job& job);
/// Such as "accepted 1.21x".
std::string outcome_in_brief(const v1::Job& job);

/// The result of a job that is done.
std::string result_text(const v1::Job& job, Detail detail);

/// All that is known of a job; `outcomes` counts its candidate builds by how they ended.
std::string job_text(const v1::Job& job, const std::map<std::string, int>& outcomes);

/// One line for each.
std::string job_list(const std::vector<v1::Job>& jobs);

}  // namespace truecost
