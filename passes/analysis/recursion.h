// Which functions can call themselves through their own module's code.
#pragma once

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

inline std::vector<const Function*> recursive_functions(Module& module) {
  std::vector<const Function*> all;
  const llvm::CallGraph calls(module);
  for (auto cycle = llvm::scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
    if (!cycle.hasCycle()) continue;
    for (const llvm::CallGraphNode* node : *cycle) {
      if (node->getFunction() != nullptr) all.push_back(node->getFunction());
    }
  }
  return all;
}

}  // namespace truecost::passes
