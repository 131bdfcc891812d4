// Finds the code in which a mere change of profitability could change a floating-point result.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

#include "models/catalogue.h"

namespace llvm {
class BasicBlock;
class Function;
class Loop;
class LoopInfo;
class TargetLibraryInfo;
}  // namespace llvm

namespace truecost::passes {

/// `feature` is spelled as in "+fma".
bool has_x86_feature(const llvm::Function& function, llvm::StringRef feature);

struct FpHazards {
  /// The flags let the compiler choose among results: fast-math, contraction, a vector library.
  bool flexible = false;
  /// An operation is rounded one way when it is folded and another way when it is executed.
  bool folding = false;
  /// Strict arithmetic that a knob with `changes_strict_fp` would rearrange.
  bool strict = false;

  /// Whether `knob` could give a result that the user has not accepted.
  bool forbid(const Knob& knob, bool fp_as_flags_allow) const;
};

/// What a body holds, wherever it is inlined and whichever of its values become constants.
struct FpContents {
  bool flexible = false;
  bool folding = false;
  bool fusable_product = false;
  bool fusable_sum = false;
  bool arithmetic = false;

  FpContents& operator|=(const FpContents& other);
  FpHazards hazards() const;
};

FpContents fp_contents(const llvm::Function& function, const llvm::LoopInfo& loops,
                       const llvm::TargetLibraryInfo& library);

/// The hazards of a function that inlining is done with, and of each of its loops.
class FpSafety {
 public:
  FpSafety(const llvm::Function& function, const llvm::LoopInfo& loops,
           const llvm::TargetLibraryInfo& library);

  FpHazards of_function() const { return whole_.hazards(); }
  FpHazards of_loop(const llvm::Loop& loop) const;

 private:
  FpContents whole_;
  llvm::DenseMap<const llvm::BasicBlock*, FpContents> blocks_;
  /// The blocks from which a constant could reach an operation that folds inexactly.
  llvm::SetVector<const llvm::BasicBlock*> before_folding_;
  /// Removing any loop could bring a product and its sum into one block, where they fuse.
  bool fuses_across_loops_ = false;
};

}  // namespace truecost::passes
