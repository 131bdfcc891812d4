// What a tuning tells its user about the program, beside the verdict.
#pragma once

#include "daemon/tune/tune_search.h"

namespace truecost {

/// Before the search: what the budget affords.
void describe_prospects(const JobContext& job, const Trials& trials, Seconds trial_build,
                        double noise);
/// What the job cannot check, and what it cannot tune.
void describe_gaps(const JobContext& job, const Trials& trials, UserBuild& build);
/// After a search that found nothing.
void hint_at_fixed_time(const JobContext& job, const Trials& trials);
/// Adds what came of the profile to the result, whose speed-up is settled. `confirmed` may be null.
void describe_profile(std::optional<ProfileOutcome> outcome, const Trials& trials,
                      const Build* confirmed, TuneResult& result);

/// Adds the hot functions and the rest of the time to the result, whose `accepted` is settled.
void describe_functions(const Trials& trials, const Winner& winner, TuneResult& result);
/// For a result that has those, and no gain. `exhausted`: the search had nothing left to try.
std::string next_step(const JobContext& job, const Trials& trials, const TuneResult& result,
                      bool exhausted);

}  // namespace truecost
