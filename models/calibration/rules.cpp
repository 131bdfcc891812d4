#include "models/calibration/rules.h"

#include <algorithm>
#include <map>

#include "models/plan/codegen_knobs.h"
#include "models/plan/knobs.h"
#include "models/statistics/statistics.h"

namespace truecost {

// A model is applied with no output check, so it steers only what LLVM runs and tests by default.
bool may_serve(const Setting& setting) {
  constexpr std::array<std::string_view, 6> kTransforms = {"loop-vectorize", "slp",    "unroll",
                                                           "vector-combine", "select", "codegen"};
  const Knob& knob = setting.knob;
  // More would cost every compile time, for calls that may never run.
  constexpr int kMostExtraInlining = 500;
  if (setting.knob == knob::kInlineExtraThreshold)
    return setting.value > 0 && setting.value <= kMostExtraInlining;
  // A function has its features only once inlining has ended.
  if (knob.scope == Scope::kFile || (knob.scope == Scope::kFunction && knob.acts_early))
    return false;
  return std::ranges::count(kTransforms, knob.is_cost ? setting.match.transform : knob.transform) >
             0 &&
         !knob.needs_profile && setting.knob != knob::kVectorizeFoldTail &&
         setting.knob != knob::kTuningCpu && setting.knob != knob::kSlpOddWidths &&
         setting.knob != knob::kUnrollEarlyExits;
}

Override rule_of(const Belief& belief) {
  const auto& [knob, match, value] = belief.setting;
  // No build checks the stack frames and the size of the code, as a tuning's do.
  constexpr int kMostLocalBytes = 64;
  constexpr int kMostInstructions = 2000;
  // With these, inlining adds a twentieth to the code, and without them up to two thirds.
  constexpr int kFewCallers = 4;
  constexpr int kLargestCallee = 240;
  Condition when = belief.when;
  if (knob == knob::kInlineExtraThreshold) {
    when = when.with({Feature::kLocalBytes, /*is_least=*/false, kMostLocalBytes})
               .with({Feature::kCallerSize, /*is_least=*/false, kMostInstructions})
               .with({Feature::kCallers, /*is_least=*/false, kFewCallers})
               .with({Feature::kSize, /*is_least=*/false, kLargestCallee})
               .with({Feature::kDepth, /*is_least=*/true, 1});
  } else if (knob == knob::kUnrollFull && value == 1) {
    when = when.with({Feature::kUnrolledSize, /*is_least=*/false, kMostInstructions});
  }
  return {{.layer = Layer::kModel, .knob = knob, .match = match, .when = when}, value};
}

std::vector<Override> cost_corrections(const std::vector<OperationCost>& costs) {
  // Vector units have fewer ports than scalar ones, so most operations are dearer than LLVM says.
  constexpr double kLeastRatio = 3;
  constexpr std::size_t kFewestTypes = 4;
  std::map<Operation, std::vector<double>> ratios;
  for (const OperationCost& cost : costs) {
    if (cost.operation.is_vector() && cost.measured_cost)
      ratios[{cost.operation.knob, cost.operation.op}].push_back(*cost.measured_cost /
                                                                 cost.llvm_cost);
  }
  std::vector<Override> rules;
  for (const auto& [operation, own] : ratios) {
    const double ratio = median(own);
    if (ratio < kLeastRatio || own.size() < kFewestTypes) continue;
    rules.push_back({{.layer = Layer::kModel,
                      .knob = operation.knob,
                      .match = {"loop-vectorize", operation.op, "vector"}},
                     std::min(operation.knob->max, 100 * static_cast<int>(ratio))});
  }
  return rules;
}

}  // namespace truecost
