// Cost models, and the evidence behind them. model.proto says what each field means.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/records/compile_log.h"
#include "models/records/decision.h"

namespace truecost {

/// The loop vectorizer's choices of width, 1 included, against the best that each loop could have.
struct WidthErrors {
  int wrong = 0;
  double time_lost = 0;
  /// A message has it in HeldOut.
  int loops = 0;
};

struct HeldOut {
  unsigned kernels = 0;
  double speedup = 0;
  double low = 0;
  double high = 0;
  WidthErrors llvm;
  WidthErrors model;
};

struct FittedCost {
  std::string transform;
  unsigned samples = 0;
  double fitted_percent = 0;
  unsigned served_percent = 0;
};

struct OperationCost {
  Operation operation;
  std::string form;
  double llvm_cost = 0;
  std::optional<double> measured;
  std::optional<double> measured_cost;
  std::vector<FittedCost> transforms;
};

struct ProposalOutcome {
  std::string name;
  bool kept = false;
  std::string verdict;
  unsigned changed = 0;
  std::vector<double> speedups;
};

struct KernelOutcome {
  std::string name;
  std::string family;
  std::string transform;
  std::string role;
  std::string llvm_decision;
  std::string model_decision;
  double speedup = 0;
  std::map<unsigned, double> speedup_by_width;
  std::map<unsigned, double> predicted_by_width;
  unsigned llvm_width = 0;
  std::string unit;
  std::string symbol;
  std::string site;
};

struct Belief {
  Setting setting;
  Condition when;
  double speedup = 1;
  double promise = 1;
  unsigned decisions = 0;
  unsigned programs = 0;
  bool confident = false;
};

struct Model {
  std::int64_t version = 0;
  std::string target;
  std::string llvm_version;
  std::string march;
  std::string isa;
  bool accepted = false;
  std::string verdict;
  Plan plan;
  std::string metric;
  double unit = 0;
  HeldOut held_out;
  std::vector<OperationCost> costs;
  std::vector<ProposalOutcome> proposals;
  std::vector<KernelOutcome> kernels;
  std::vector<Belief> beliefs;
};

}  // namespace truecost
