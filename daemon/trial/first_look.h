// Times a build against the bare one on a few runs, before there is anything else to compare.
#pragma once

#include <variant>

#include "daemon/trial/build_tree.h"
#include "models/statistics/statistics.h"

namespace truecost {

struct FirstLook {
  /// Sampled, and made in the tree itself.
  WorkloadRun run;
  Estimate gain;
  /// The bare build's hot functions that now take clearly longer.
  std::vector<const Region*> slower;
};

/// It runs until the gain is clearly above or below `bar`, or that would take too long.
std::variant<FirstLook, Failure> first_look(JobContext& job, WorkloadRunner& workload,
                                            const Survey& bare, const Snapshot& build, double bar);

}  // namespace truecost
