// The compiler that has loaded the plugin.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include <functional>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

struct Host {
  explicit Host(llvm::PassBuilder& builder);

  /// Runs passes, given as text, on one function. False where LLVM lacks one of them.
  bool run(StringRef passes, Function& function) const;

  llvm::PassBuilder* builder;
  /// May be null.
  llvm::TargetMachine* machine;
  llvm::FunctionAnalysisManager* analyses = nullptr;
  llvm::ModuleAnalysisManager* modules = nullptr;
  /// Makes the pipeline that is running. Empty where that was written by hand.
  std::function<llvm::ModulePassManager()> pipeline;
  /// While this is set, the plugin's own passes belong to a rehearsal and do nothing.
  bool rehearsing = false;
};

}  // namespace truecost::passes
