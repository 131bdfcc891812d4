// The module, cycle of functions, function or loop that pass instrumentation is shown.
#pragma once

#include <llvm/ADT/Any.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>

namespace truecost::passes {

/// Instrumentation is shown the IR as constant, although the pass is about to change it.
template <typename T>
T* unwrap(const llvm::Any& unit) {
  const auto* held = llvm::any_cast<const T*>(&unit);
  return held == nullptr ? nullptr : const_cast<T*>(*held);
}

/// Of a cycle, the first. Null for a module.
inline llvm::Function* function_of(const llvm::Any& unit) {
  if (auto* loop = unwrap<llvm::Loop>(unit)) return loop->getHeader()->getParent();
  if (auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit)) return &cycle->begin()->getFunction();
  return unwrap<llvm::Function>(unit);
}

/// Whether the pass does nothing but run others, which are shown in their turn. The adaptor for
/// loops is not counted, since it also puts them in form.
inline bool only_runs_others(llvm::StringRef pass) {
  return pass.starts_with("PassManager<") || pass.starts_with("ModuleTo") ||
         pass.starts_with("CGSCCTo") || pass.starts_with("ExtraFunctionPassManager<") ||
         pass.starts_with("RequireAnalysisPass<") || pass.starts_with("InvalidateAnalysisPass<") ||
         pass == "DevirtSCCRepeatedPass" || pass == "ModuleInlinerWrapperPass" ||
         pass == "CoroConditionalWrapper" || pass.starts_with("truecost-");
}

inline constexpr llvm::StringLiteral kInliner = "InlinerPass";
/// The plugin's own last pass.
inline constexpr llvm::StringLiteral kFinish = "truecost-finish";

}  // namespace truecost::passes
