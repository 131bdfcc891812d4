// Copies of a function in its own module, which the running pipeline optimizes beside it.
#pragma once

#include <llvm/IR/PassManager.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// It goes before the function, so that a pipeline is done with it when it reaches the function.
Function& make_twin(Function& function, StringRef role);
inline bool is_twin(const Function& function) { return function.getName().contains(".truecost."); }
/// Those that it defines, without twins.
auto own_functions(auto& module) {
  return llvm::make_filter_range(module, [](const Function& function) {
    return !function.isDeclaration() && !is_twin(function);
  });
}
/// A table of labels names the blocks of one body, so that body can be neither swapped nor left
/// out.
inline bool has_label_table(const Function& function) {
  return llvm::any_of(function, [](const auto& block) { return block.hasAddressTaken(); });
}
void swap_bodies(Function& one, Function& other);
void erase_twin(Function& twin, llvm::FunctionAnalysisManager& analyses);

}  // namespace truecost::passes
