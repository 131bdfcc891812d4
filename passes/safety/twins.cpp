#include "passes/safety/twins.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace truecost::passes {
namespace {

// Passes go through a value's uses, and a block's predecessors, in this order.
void copy_use_order(const Value& original, const llvm::ValueToValueMapTy& copies) {
  if (!original.hasNUsesOrMore(2)) return;
  llvm::DenseMap<const llvm::Use*, unsigned> rank;
  for (const llvm::Use& use : original.uses()) {
    const auto* user = llvm::dyn_cast_or_null<Instruction>(copies.lookup(use.getUser()));
    if (user != nullptr) rank.try_emplace(&user->getOperandUse(use.getOperandNo()), rank.size());
  }
  copies.lookup(&original)->sortUseList([&](const llvm::Use& one, const llvm::Use& other) {
    return rank.lookup(&one) < rank.lookup(&other);
  });
}

}  // namespace

Function& make_twin(Function& function, StringRef role) {
  llvm::ValueToValueMapTy copies;
  Function& twin = *llvm::CloneFunction(&function, copies);
  twin.setName(function.getName() + ".truecost." + role);
  twin.setComdat(nullptr);
  twin.removeFromParent();
  function.getParent()->getFunctionList().insert(function.getIterator(), &twin);
  for (const llvm::Argument& argument : function.args()) copy_use_order(argument, copies);
  for (const BasicBlock& block : function) {
    copy_use_order(block, copies);
    for (const Instruction& instruction : block) copy_use_order(instruction, copies);
  }
  return twin;
}

void swap_bodies(Function& one, Function& other) {
  const auto first_of_other = other.begin();
  other.splice(other.begin(), &one);
  one.splice(one.end(), &other, first_of_other, other.end());
  for (auto [first, second] : llvm::zip_equal(one.args(), other.args())) {
    llvm::Argument spare(first.getType());
    first.replaceAllUsesWith(&spare);
    second.replaceAllUsesWith(&first);
    spare.replaceAllUsesWith(&second);
    // Each of those steps turned the order round.
    first.reverseUseList();
  }
  llvm::DISubprogram* source = one.getSubprogram();
  one.setSubprogram(other.getSubprogram());
  other.setSubprogram(source);
  const llvm::AttributeList attributes = one.getAttributes();
  one.setAttributes(other.getAttributes());
  other.setAttributes(attributes);
}

void erase_twin(Function& twin, llvm::FunctionAnalysisManager& analyses) {
  analyses.clear(twin, twin.getName());
  twin.eraseFromParent();
}

}  // namespace truecost::passes
