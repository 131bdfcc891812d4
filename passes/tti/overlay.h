// Puts a decorator around each function's TargetTransformInfo. It forwards every query to the
// target, and lets the steering of the pass that is running adjust the answer.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/PassManager.h>

#include <memory>

#include "passes/tti/cost_query.h"

namespace truecost::passes {

class Arithmetic;

/// What the decorator asks while a pass runs.
class TtiAdjuster {
 public:
  virtual ~TtiAdjuster() = default;
  virtual llvm::InstructionCost cost(const CostQuery& /*query*/, llvm::InstructionCost cost) {
    return cost;
  }
  /// The value in force for a knob that stands for one number in TTI.
  virtual int setting(KnobId /*knob*/, int llvm_value) { return llvm_value; }
  virtual void adjust(Loop& /*loop*/, llvm::ScalarEvolution& /*evolution*/,
                      llvm::TargetTransformInfo::UnrollingPreferences& /*preferences*/) {}
  virtual void adjust(llvm::TargetTransformInfo::PeelingPreferences& /*preferences*/) {}
  /// False forbids inlining.
  virtual bool consider_call(const Function& /*caller*/, const Function& /*callee*/) {
    return true;
  }
  virtual int extra_inline_threshold(const llvm::CallBase& /*call*/) { return 0; }
};

/// The analysis manager owns the decorators and may outlive the plugin's callbacks, so they share
/// this.
struct Overlays {
  /// Null between steered passes.
  TtiAdjuster* adjuster = nullptr;
  /// The pass runs on code in which llvm.fma stands for llvm.fmuladd.
  bool fused = false;
  /// Set while it runs on code with a conversion that must stay scalar.
  const Arithmetic* scalar_conversions = nullptr;
  /// The pass asks about one instruction's lanes at a time, and not about a bundle of several.
  bool widens_singly = false;
  llvm::DenseSet<const Function*> installed;
};

/// A plugin cannot register TargetIRAnalysis anew, so this replaces the cached result. Call it
/// before each use, since the cache may have been dropped.
void install_overlay(const std::shared_ptr<Overlays>& overlays, Function& function,
                     llvm::FunctionAnalysisManager& analyses);

}  // namespace truecost::passes
