// Fits a factor for each of LLVM's vector costs to measurements. Scalar costs are the yardstick,
// and stay as they are.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/calibration/evidence.h"
#include "models/plan/plan.h"

namespace truecost {

/// Code with LLVM's prices, and what it was measured to cost in the same unit.
struct CostSample {
  Prices prices;
  double measured = 0;
  /// For a kernel, the cost of its scalar form. Some of that time remains however well it is
  /// vectorized, as in remainders and waits for memory, and is no operation's fault.
  double scalar_cost = 0;
};

/// A factor is the product of terms for all vectors, for the knob, the operation and the type. Each
/// term is held near 1, so thin evidence moves little, and falls back on the broader term.
class CostFit {
 public:
  explicit CostFit(const std::vector<CostSample>& samples);

  /// For a broader term, leave the type empty, or the operation too.
  [[nodiscard]] double factor(const Operation& operation) const;

  /// The overrides of one transform's costs, for the operations that kernels were seen to use.
  /// `strength` is the power to which the factors are raised. `within` may name one term, to leave
  /// the other costs alone.
  [[nodiscard]] Plan overrides(const std::string& transform, double strength,
                               const Operation& within = {}) const;

  /// What kernels used, with how many did and LLVM's mean cost for one.
  struct Use {
    int samples = 0;
    double llvm_cost = 0;
  };
  [[nodiscard]] const std::map<Operation, Use>& uses() const { return uses_; }

 private:
  /// The logarithm of each term.
  std::map<Operation, double> terms_;
  std::map<Operation, Use> uses_;
};

/// The percentage that a plan gives a transform's query.
int percentage_in(const Plan& plan, const std::string& transform, const Operation& operation);

}  // namespace truecost
