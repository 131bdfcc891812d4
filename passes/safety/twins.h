// Copies of a function in its own module, which the running pipeline optimizes beside it.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/PassManager.h>

namespace truecost::passes {

/// It goes before the function, so that a pipeline is done with it when it reaches the function.
llvm::Function& make_twin(llvm::Function& function, llvm::StringRef role);
inline bool is_twin(const llvm::Function& function) {
  return function.getName().contains(".truecost.");
}
void swap_bodies(llvm::Function& one, llvm::Function& other);
void erase_twin(llvm::Function& twin, llvm::FunctionAnalysisManager& analyses);

}  // namespace truecost::passes
