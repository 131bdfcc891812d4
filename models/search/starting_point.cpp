#include "models/search/starting_point.h"

#include <cmath>

#include "models/search/comparison.h"

namespace truecost {
namespace {

// Of all the time that is lost: a region with less is not what makes the plan lose.
constexpr double kNotableLoss = 0.1;

/// `runs` has the served build as its reference.
Plan without_losers(const ServedPlan& served, const PairedRuns& runs) {
  const Costs& costs = runs.reference_runs().back();
  const auto lost = [&](std::size_t region) {
    return -costs.regions[region] * std::expm1(-runs.region_gain(region).mean);
  };
  const std::size_t whole = costs.regions.size() - 1;
  Plan plan = served.build->plan;
  for (std::size_t region = 0; region < whole; ++region) {
    if (lost(region) < kNotableLoss * lost(whole)) continue;
    std::erase_if(plan, [&](const auto& entry) { return served.bears_on(entry.first, region); });
  }
  return plan;
}

}  // namespace

StartingPoint starting_point(SearchEnvironment env, const BuildPtr& untuned,
                             const ServedPlan& served, double min_gain, Seconds allowance,
                             std::mt19937_64& random) {
  StartingPoint start{.speedup = to_speedup({}, Confirmation::kConfidence)};
  for (BuildPtr build = served.build; build;) {
    // To withdraw a plan takes as much proof as to serve one.
    Comparison loss(env.runner, build, untuned, min_gain, random);
    if (!loss.settle(env.progress, env.progress.time_left() - allowance) ||
        !env.runner.passes_checks(*build))
      break;
    const bool is_whole = build == served.build;
    if (is_whole) start.speedup = inverse(loss.speedup());
    if (!loss.is_faster()) {
      for (std::size_t region = 0; region < build->codes.size(); ++region)
        start.gains.push_back(-loss.runs().region_gain(region).mean);
      start.runs = loss.runs().reference_runs();
      start.build = std::move(build);
      break;
    }
    const Plan rest = without_losers(served, loss.runs());
    if (!is_whole || rest.empty() || rest == build->plan) break;
    build = env.builder.build(rest, BuildKind::kWatched);
  }
  return start;
}

}  // namespace truecost
