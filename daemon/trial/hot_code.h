// Whether a run spends its time in code that can be tuned, and what to do if not.
#pragma once

#include "daemon/trial/build_tree.h"

namespace truecost {

/// Of a run's time. Less is as good as none.
inline constexpr double kLeastShare = 0.01;

/// Throws Error, with the likeliest cause and its remedy.
[[noreturn]] void explain_no_code(const JobContext& job, UserBuild& build, const Survey& survey);
void require_hot_code(const JobContext& job, UserBuild& build, const Survey& survey);

}  // namespace truecost
