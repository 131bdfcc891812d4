// Puts a decorator around each function's TargetTransformInfo. It forwards every query to the
// target, and lets the steering of the pass that is running adjust the answer.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/PassManager.h>

#include <memory>

namespace truecost::passes {

class Arithmetic;
class Steering;

/// The analysis manager owns the decorators and may outlive the plugin's callbacks, so they share
/// this.
struct Overlays {
  /// Null between steered passes.
  Steering* steering = nullptr;
  /// The pass runs on code in which llvm.fma stands for llvm.fmuladd.
  bool fused = false;
  /// Set while it runs on code with a conversion that must stay scalar.
  const Arithmetic* scalar_conversions = nullptr;
  /// The pass asks about one instruction's lanes at a time, and not about a bundle of several.
  bool widens_singly = false;
  llvm::DenseSet<const llvm::Function*> installed;
};

/// A plugin cannot register TargetIRAnalysis anew, so this replaces the cached result. Call it
/// before each use, since the cache may have been dropped.
void install_overlay(const std::shared_ptr<Overlays>& overlays, llvm::Function& function,
                     llvm::FunctionAnalysisManager& analyses);

}  // namespace truecost::passes
