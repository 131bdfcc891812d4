// The fresh runs that a search's winner must pass before it is served.
#pragma once

#include <random>

#include "models/records/job.h"
#include "models/search/environment.h"

namespace truecost {

/// A build that the winner must beat.
struct Rival {
  /// Such as "the plan that is being served".
  std::string name;
  BuildPtr build;
  /// The winner's lead over it is so small that it must also hold in a second layout.
  bool is_close = false;
};

struct FinalTest {
  bool passed = false;
  /// Why or why not, in plain words.
  std::string verdict;
  /// For each rival; none where a build or a run went wrong.
  std::vector<Speedup> speedups;
  /// Of each pair with the first rival.
  std::vector<double> pair_speedups;
  /// That rival's, in those pairs.
  double usual_cost = 0;
};

/// It takes turns among the rivals, so that each gets its share of the time that is left.
FinalTest final_test(SearchEnvironment env, const BuildPtr& winner,
                     const std::vector<Rival>& rivals, const Workload& workload, double min_gain,
                     std::mt19937_64& random);

}  // namespace truecost
