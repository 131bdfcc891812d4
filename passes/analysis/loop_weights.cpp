#include "passes/analysis/loop_weights.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/PatternMatch.h>

#include "passes/analysis/loops.h"

namespace truecost::passes {
namespace {

// LLVM's estimate gives a remainder loop as many iterations as the vector loop before it.
constexpr double kRemainderDiscount = 0.02;

bool has_vector_code(const Loop& loop) {
  return llvm::any_of(instructions_in(loop), [](const Instruction* instruction) {
    const auto* store = dyn_cast<llvm::StoreInst>(instruction);
    return (store == nullptr ? instruction : store->getValueOperand())->getType()->isVectorTy();
  });
}

/// A main vector loop counts from zero, and a remainder from where that one stopped.
bool is_remainder(const Loop& loop) {
  const auto counts_from_zero = [](const llvm::PHINode& phi) {
    return phi.getType()->isIntegerTy() && llvm::any_of(phi.incoming_values(), [](const auto& use) {
             return llvm::PatternMatch::match(use.get(), llvm::PatternMatch::m_Zero());
           });
  };
  return has_loop_hint(loop, "llvm.loop.isvectorized") &&
         (!has_vector_code(loop) || llvm::none_of(loop.getHeader()->phis(), counts_from_zero));
}

}  // namespace

LoopWeights::LoopWeights(Function& function, bool weigh)
    : dominators_(function), loops_(dominators_) {
  if (!weigh) return;
  const llvm::BranchProbabilityInfo branches(function, loops_, nullptr, &dominators_);
  const llvm::BlockFrequencyInfo frequencies(function, branches, loops_);
  llvm::DenseSet<const Loop*> remainders;
  for (const Loop* loop : loops_.getLoopsInPreorder()) {
    if (is_remainder(*loop)) remainders.insert(loop);
  }
  double total = 0;
  for (const BasicBlock& block : function) {
    double work = static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) *
                  static_cast<double>(block.size());
    if (remainders.contains(loops_.getLoopFor(&block))) work *= kRemainderDiscount;
    shares_[&block] = work;
    total += work;
  }
  for (auto& [block, share] : shares_) share /= total;
}

double LoopWeights::share(ArrayRef<const BasicBlock*> blocks) const {
  double sum = 0;
  for (const BasicBlock* block : blocks) sum += shares_.lookup(block);
  return sum;
}

double LoopWeights::share_around(const BasicBlock& block) const {
  const Loop* loop = loops_.getLoopFor(&block);
  return loop == nullptr ? share(block) : share(*loop);
}

}  // namespace truecost::passes
