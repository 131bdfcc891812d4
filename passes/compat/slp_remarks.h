// LLVM 22 can crash while it words a remark on a reduction. It looks the first reduced value up
// among those that it started with, though an earlier tree of that reduction may have replaced it.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

class ReductionInProgress {
 public:
  /// Call as the pass is about to build one of a reduction's trees.
  explicit ReductionInProgress(Function& function)
      : function_(function), finished_before_(count_finished()) {
    for (Instruction& each : llvm::instructions(function)) values_.emplace_back(&each, &each);
  }

  bool could_crash_remark() {
    if (!values_.empty() && count_finished() > finished_before_) values_.clear();
    return llvm::any_of(values_, [](const auto& value) { return value.first != value.second; });
  }

 private:
  /// The pass writes one such call for a reduction, after all of its trees.
  std::ptrdiff_t count_finished() const {
    return llvm::count_if(llvm::instructions(function_), [](const Instruction& each) {
      const auto* call = dyn_cast<llvm::IntrinsicInst>(&each);
      return call != nullptr && call->getCalledFunction()->getName().contains(".reduce.");
    });
  }

  Function& function_;
  std::ptrdiff_t finished_before_;
  /// Each as it was, and what stands for it now.
  std::vector<std::pair<const Value*, llvm::WeakTrackingVH>> values_;
};

}  // namespace truecost::passes
