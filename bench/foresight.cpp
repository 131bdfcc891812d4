// How much of the gain in the prior's decisions could be told from the code alone, by models of
// several designs. Each library in turn is left out of the training. In each of its loops and
// functions, a model takes the setting that it expects most of, or none.
//
// Usage: foresight models/corpus/prior.csv
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "models/calibration/learning.h"
#include "models/calibration/prior.h"
#include "models/calibration/rules.h"
#include "models/plan/knobs.h"
#include "models/search/beliefs.h"
#include "support/files.h"

namespace truecost {
namespace {

using Decisions = std::vector<MeasuredDecision>;
/// What it expects of a decision; 0 or less leaves LLVM's.
using Forecast = std::function<double(const MeasuredDecision&)>;
using Design = std::function<Forecast(const Decisions&)>;

// Only such a measurement can judge a forecast.
constexpr double kLargestError = 0.05;
constexpr double kLeastGain = 0.04;

/// Each tree corrects the ones before it, and none abstains.
Forecast plain_trees(const Decisions& training, int depth, int trees) {
  const double rate = trees == 1 ? 1 : 0.3;
  std::map<Setting, std::vector<Example>> examples;
  for (const MeasuredDecision& each : training) examples[each.setting].push_back(example_of(each));
  std::map<Setting, std::vector<std::pair<Condition, double>>> leaves;
  for (auto& [setting, own] : examples) {
    for (int tree = 0; tree < trees; ++tree) {
      for (const Condition& when : grow_tree(own, depth)) {
        double sum = 0;
        double weight = 1;
        for (const Example& each : own) {
          if (!when.holds(each.features)) continue;
          sum += each.weight * each.target;
          weight += each.weight;
        }
        const double step = leaves[setting].emplace_back(when, rate * sum / weight).second;
        for (Example& each : own) each.target -= when.holds(each.features) ? step : 0;
      }
    }
  }
  return [leaves](const MeasuredDecision& decision) mutable {
    double sum = -kLeastGain;
    for (const auto& [when, step] : leaves[decision.setting])
      sum += when.holds(decision.features) ? step : 0;
    return sum;
  };
}

Forecast confident_beliefs(const Decisions& training) {
  return [beliefs = learn(training)](const MeasuredDecision& decision) {
    const Belief* belief = belief_on(beliefs, decision.setting, decision.features);
    return belief != nullptr && belief->confident ? std::log(belief->speedup) : 0;
  };
}

Forecast branch_weights(Decisions training) {
  std::erase_if(training, [](const auto& each) { return each.setting.knob != knob::kSelectForm; });
  return plain_trees(training, /*depth=*/2, /*trees=*/1);
}

Forecast hindsight(const Decisions& /*training*/) {
  return [](const MeasuredDecision& each) { return each.gain - (2 * each.error) - kLeastGain; };
}

/// The gains in the places where the design acts.
std::vector<double> gains_of(const Design& design, const Decisions& all) {
  std::set<std::string> programs;
  for (const MeasuredDecision& each : all) programs.insert(each.program);
  std::vector<double> gains;
  for (const std::string& program : programs) {
    Decisions training = all;
    std::erase_if(training, [&](const auto& each) { return each.program == program; });
    const Forecast forecast = design(training);
    std::map<Features, std::pair<double, double>> chosen;
    for (const MeasuredDecision& each : all) {
      if (each.program != program || each.error > kLargestError) continue;
      const double expected = forecast(each);
      if (expected > 0 && expected > chosen[each.features].first)
        chosen[each.features] = {expected, std::clamp(each.gain, -1.0, 1.0)};
    }
    for (const auto& [place, choice] : chosen) gains.push_back(choice.second);
  }
  return gains;
}

void compare_designs(Decisions all) {
  std::erase_if(all, [](const MeasuredDecision& each) { return !may_serve(each.setting); });
  const auto trees = [](int depth, int count) -> Design {
    return [=](const Decisions& training) { return plain_trees(training, depth, count); };
  };
  const std::vector<std::pair<const char*, Design>> designs = {
      {"hindsight", hindsight},
      {"one answer for all code", trees(0, 1)},
      {"one split", trees(1, 1)},
      {"a tree of depth 2", trees(2, 1)},
      {"10 boosted trees of depth 3", trees(3, 10)},
      {"branch weights alone", branch_weights},
      {"truecost's", confident_beliefs}};
  fmt::print("| Design | Places changed | Slower by a tenth | Of the gain |\n|---|---|---|---|\n");
  double ceiling = 0;
  for (const auto& [name, design] : designs) {
    const std::vector<double> gains = gains_of(design, all);
    double sum = 0;
    for (const double gain : gains) sum += gain;
    if (ceiling == 0) ceiling = sum;
    fmt::print("| {} | {} | {} | {:.0f}% |\n", name, gains.size(),
               std::ranges::count_if(gains, [](double gain) { return gain < -0.1; }),
               100 * sum / ceiling);
  }
}

}  // namespace
}  // namespace truecost

int main(int argc, char** argv) try {
  const std::optional<std::string> prior = argc == 2 ? truecost::read_file(argv[1]) : std::nullopt;
  if (!prior) throw std::runtime_error("usage: foresight models/corpus/prior.csv");
  truecost::compare_designs(truecost::parse_prior(*prior));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
