// A function's loops, and how its time is spread by static estimate.
#pragma once

#include <llvm/IR/Dominators.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// Stale once a pass changes the function.
class LoopWeights {
 public:
  /// Without `weigh`, every share is 0.
  LoopWeights(Function& function, bool weigh);

  const llvm::LoopInfo& loops() const { return loops_; }
  double share(const BasicBlock& block) const { return shares_.lookup(&block); }
  double share(const Loop& loop) const { return share(loop.getBlocks()); }
  /// These may have been deleted since.
  double share(ArrayRef<const BasicBlock*> blocks) const;
  /// The share of the innermost loop around the block, or else of the block.
  double share_around(const BasicBlock& block) const;

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const BasicBlock*, double> shares_;
};

}  // namespace truecost::passes
