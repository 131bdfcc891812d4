// A loop's code, and the metadata through which pragmas, passes and plans speak of it.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

inline llvm::SmallVector<Instruction*> instructions_in(const Loop& loop) {
  llvm::SmallVector<Instruction*> all;
  for (BasicBlock* block : loop.blocks()) llvm::append_range(all, llvm::make_pointer_range(*block));
  return all;
}

inline bool calls_something(const BasicBlock* block) {
  return llvm::any_of(*block, [](const Instruction& each) {
    return isa<llvm::CallBase>(each) && !isa<llvm::IntrinsicInst>(each);
  });
}

/// Whether the loop has metadata whose name starts with one of the prefixes.
inline bool has_loop_hint(const Loop& loop, const auto&... prefixes) {
  const llvm::MDNode* hints = loop.getLoopID();
  return hints != nullptr && llvm::any_of(hints->operands(), [&](const llvm::MDOperand& hint) {
           const auto* node = llvm::dyn_cast_or_null<llvm::MDTuple>(hint.get());
           if (node == nullptr || node->getNumOperands() == 0) return false;
           const auto* name = llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0).get());
           return name != nullptr && (name->getString().starts_with(prefixes) || ...);
         });
}

inline void add_loop_hint(Loop& loop, StringRef name, int value, unsigned bits = 32) {
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  llvm::Constant* number = llvm::ConstantInt::get(context, llvm::APInt(bits, value));
  llvm::MDNode* hint = llvm::MDNode::get(
      context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(number)});
  loop.setLoopID(llvm::makePostTransformationMetadata(context, loop.getLoopID(), {name}, {hint}));
}

inline void remove_loop_hint(Loop& loop, StringRef name) {
  if (!has_loop_hint(loop, name)) return;
  loop.setLoopID(llvm::makePostTransformationMetadata(loop.getHeader()->getContext(),
                                                      loop.getLoopID(), {name}, {}));
}

}  // namespace truecost::passes
