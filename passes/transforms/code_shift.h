// Puts padding before a module's code, so that a job can try it in another layout.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

// As a function's prefix, because flang has no parser for inline assembly.
inline void shift_code(Module& module) {
  // With the function's own 16, it moves code within its cache line, whether that is aligned to 16
  // bytes or to 32.
  constexpr unsigned kPrefixBytes = 64;
  llvm::LLVMContext& context = module.getContext();
  auto* padding = Function::Create(llvm::FunctionType::get(Type::getVoidTy(context), false),
                                   llvm::GlobalValue::PrivateLinkage, "truecost.padding");
  module.getFunctionList().push_front(padding);
  llvm::ReturnInst::Create(context, BasicBlock::Create(context, "", padding));
  padding->setPrefixData(llvm::ConstantAggregateZero::get(
      llvm::ArrayType::get(Type::getInt8Ty(context), kPrefixBytes)));
  llvm::appendToCompilerUsed(module, {padding});
}

}  // namespace truecost::passes
