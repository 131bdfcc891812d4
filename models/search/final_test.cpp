#include "models/search/final_test.h"

#include <fmt/format.h>

#include <cmath>

#include "models/search/comparison.h"

namespace truecost {

FinalTest final_test(SearchEnvironment env, const BuildPtr& winner,
                     const std::vector<Rival>& rivals, const Workload& workload, double min_gain,
                     std::mt19937_64& random) {
  FinalTest test{.verdict = "the best candidate failed when it was tried again"};
  if (!winner || !env.runner.passes_checks(*winner)) return test;
  std::vector<Comparison> comparisons;
  BuildPtr shifted_winner;
  for (const Rival& rival : rivals) {
    if (!rival.build) return test;
    Comparison& comparison =
        comparisons.emplace_back(env.runner, rival.build, winner, min_gain, random);
    if (!rival.is_close) continue;
    const BuildPtr shifted = env.builder.build(rival.build->plan, BuildKind::kShifted);
    if (!shifted_winner) shifted_winner = env.builder.build(winner->plan, BuildKind::kShifted);
    if (!shifted || !shifted_winner) return test;
    comparison.add_layout(shifted, shifted_winner);
  }
  for (bool ran = true; ran;) {
    ran = false;
    for (Comparison& next : comparisons) {
      if (!next.wants_pair(env.progress.time_left() > 2 * env.runner.typical_run())) continue;
      if (!next.run_pair()) return test;
      ran = true;
      // A result has one metric.
      for (Comparison& other : comparisons) {
        if (other.is_in_cycles() && !next.is_in_cycles()) other.start_over();
      }
    }
  }

  const Comparison& first = comparisons.front();
  for (const double gain : first.gains()) test.pair_speedups.push_back(std::exp(gain));
  test.usual_cost = first.reference_cost();
  test.passed = first.won();
  test.verdict = first.verdict(workload);
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    test.speedups.push_back(comparisons[i].speedup());
    if (!test.passed || comparisons[i].won()) continue;
    test.passed = false;
    test.verdict =
        fmt::format("the best candidate beat {}, but not {}", rivals.front().name, rivals[i].name);
  }
  return test;
}

}  // namespace truecost
