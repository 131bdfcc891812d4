// Measures the plan that is being served against the untuned build, before a search starts from it.
#pragma once

#include <functional>
#include <random>

#include "models/records/job.h"
#include "models/search/environment.h"

namespace truecost {

struct StartingPoint {
  /// What is left of the plan once its losers are out; null where nothing is.
  BuildPtr build;
  std::vector<Costs> runs;
  /// Of that build over the untuned one, by region.
  std::vector<double> gains;
  /// Of the whole plan, likewise. No pairs where its run went wrong.
  Speedup speedup;
};

struct ServedPlan {
  /// Watched.
  BuildPtr build;
  /// Whether an override can change a region's code.
  std::function<bool(const OverrideKey&, std::size_t region)> bears_on;
};

/// Where the plan loses, the overrides of the regions that lose go first, and then if need be all.
/// Each of those two tests takes about `allowance`.
StartingPoint starting_point(SearchEnvironment env, const BuildPtr& untuned,
                             const ServedPlan& served, double min_gain, Seconds allowance,
                             std::mt19937_64& random);

}  // namespace truecost
