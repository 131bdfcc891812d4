// What sets rustc's modules apart.
#pragma once

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

inline bool is_rust(const Module& module) {
  const llvm::NamedMDNode* producers = module.getNamedMetadata("llvm.ident");
  const auto is_rustc = [](const llvm::MDNode* producer) {
    return llvm::cast<llvm::MDString>(producer->getOperand(0))->getString().starts_with("rustc ");
  };
  return producers != nullptr && producers->getNumOperands() > 0 &&
         llvm::all_of(producers->operands(), is_rustc);
}

}  // namespace truecost::passes
