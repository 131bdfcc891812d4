// Makes a cost model for one instruction set: measures, fits, keeps what helps kernels that played
// no part in the fit, and tests the whole on kernels that played no part at all.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/calibration/experiment_runner.h"
#include "models/calibration/proposals.h"
#include "models/records/cost_model.h"
#include "models/statistics/statistics.h"

namespace truecost {

struct Verdict {
  Proposal proposal;
  bool kept = false;
  /// In plain words.
  std::string reason;
  /// On the fitting and checking families.
  Effect effect;
};

struct CalibratedModel {
  Plan plan;
  bool beats_llvm = false;
  std::string verdict;
  std::vector<Verdict> verdicts;

  std::vector<OperationTime> operations;
  /// The time that one of LLVM's units of cost stands for in scalar code.
  double unit_time = 0;
  /// By transform.
  std::map<std::string, CostFit> fits;

  Observations with_llvm;
  Observations with_model;
  /// For each loop that has a choice, the gain of each width.
  std::map<std::size_t, std::map<int, double>> width_gains;
  /// And what LLVM charges for it.
  std::map<std::size_t, std::map<int, double>> width_costs;

  // On the test families.
  Estimate gain;
  WidthErrors llvm_errors;
  WidthErrors model_errors;
};

inline constexpr double kModelConfidence = 0.9;

/// Throws Error when LLVM's own code cannot be measured.
CalibratedModel calibrate(const std::vector<Kernel>& corpus, ExperimentRunner& runner);

}  // namespace truecost
