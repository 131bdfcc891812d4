// How to tell which of a module's optimizations a pipeline is.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Pass.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace truecost::passes {

using Phase = llvm::ThinOrFullLTOPhase;

/// From what an extension point is told. LLVM 19 tells it nothing, but a link's pipeline has no
/// start.
inline Phase phase_of(bool has_start, std::optional<Phase> told = std::nullopt) {
  return told.value_or(has_start ? Phase::None : Phase::ThinLTOPostLink);
}

/// Where the pipeline did not say that a link will follow, the flags that clang has set do.
inline Phase phase_marked_in([[maybe_unused]] const llvm::Module& module) {
#if LLVM_VERSION_MAJOR < 20
  if (module.getModuleFlag("ThinLTO") != nullptr) return Phase::FullLTOPreLink;
  if (module.getModuleFlag("EnableSplitLTOUnit") != nullptr) return Phase::ThinLTOPreLink;
#endif
  return Phase::None;
}

}  // namespace truecost::passes
