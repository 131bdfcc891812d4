// Proves what the loop passes that LLVM leaves off cannot be trusted to check for themselves.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>

#include <optional>
#include <vector>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// A load or store whose address is `base + offset + sum(strides[loop] * iteration of loop)`.
struct Access {
  Instruction* instruction = nullptr;
  Value* base = nullptr;
  /// The same throughout the nest. Null where the address has no such form.
  const llvm::SCEV* offset = nullptr;
  llvm::SmallMapVector<const Loop*, std::int64_t, 4> strides;
  std::int64_t bytes = 0;

  bool writes() const { return instruction->mayWriteToMemory(); }
};

/// Stale once a pass changes the function.
class NestProofs {
 public:
  NestProofs(Function& function, llvm::FunctionAnalysisManager& analyses);

  const llvm::LoopInfo& loops() const { return loops_; }

  /// Every bound, condition and address is affine with constant factors and no conversion, so that
  /// Polly's model of the nest is exact.
  bool is_polyhedral(const Loop& top);
  /// A perfect, rectangular nest whose loops may run in any order.
  bool may_interchange(const Loop& top);
  /// For a loop around one innermost loop: its iterations may be interleaved.
  bool may_jam(const Loop& outer);
  /// An innermost loop in which no statement touches what another writes.
  bool may_distribute(const Loop& loop);

 private:
  using Loops = llvm::SmallVector<const Loop*, 4>;

  /// Empty unless all loops are counted, and do nothing but compute, load and store.
  std::optional<std::vector<Access>> accesses_in(const Loop& top);
  Access describe(Instruction& instruction, const Loop& top);
  bool is_affine(const llvm::SCEV* value, const Loop& top);
  bool is_affine_test(const llvm::BranchInst& branch, const Loop& top);
  bool is_induction(llvm::PHINode& phi, const Loop& top);
  bool is_rectangular(const Loops& chain);
  bool may_overlap(const Access& one, const Access& other);
  /// Whether some two accesses, one of them a store, meet in iterations that are earlier in one
  /// loop of the chain and later in another.
  bool has_crossing_dependence(const std::vector<Access>& accesses, const Loops& chain);

  Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;
};

}  // namespace truecost::passes
