// Where calibration has its kernels built and timed.
#pragma once

#include <string>
#include <vector>

#include "models/calibration/evidence.h"
#include "models/plan/plan.h"

namespace truecost {

struct Experiment {
  Plan plan;
  /// By index in the corpus.
  std::vector<std::size_t> kernels;
  /// Its observations are to have prices.
  bool priced = false;
};

struct ExperimentResult {
  /// Why there are no observations: a compile failed, or a kernel crashed or gave other results.
  std::string failure;
  Observations observations;
};

/// One operation, timed by itself.
struct OperationTime {
  Operation operation;
  std::string form;
  /// What LLVM charges for it, with any operation that its form adds.
  Prices prices;
  /// From one to the next when none waits for another, in the runner's unit.
  double time = 0;
};

class ExperimentRunner {
 public:
  virtual ~ExperimentRunner() = default;

  virtual std::vector<OperationTime> time_operations() = 0;
  virtual std::vector<ExperimentResult> run(const std::vector<Experiment>& experiments) = 0;
  /// Whether there is time to build and run so many more kernels.
  [[nodiscard]] virtual bool affords(std::size_t kernels) const = 0;
  [[nodiscard]] virtual int register_bits() const = 0;
  virtual void begin_phase(const std::string& phase) = 0;
};

}  // namespace truecost
