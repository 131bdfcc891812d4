// What pass instrumentation is shown: a pass's name, and a module, cycle of functions, function or
// loop.
#pragma once

#include <llvm/ADT/Any.h>
#include <llvm/Analysis/LazyCallGraph.h>

#include <array>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

namespace llvm_pass {
inline constexpr StringLiteral kCombiner = "InstCombinePass";
inline constexpr StringLiteral kDistribution = "LoopDistributePass";
inline constexpr StringLiteral kFullUnroller = "LoopFullUnrollPass";
inline constexpr StringLiteral kGlobalDce = "GlobalDCEPass";
inline constexpr StringLiteral kGlobalOptimizer = "GlobalOptPass";
inline constexpr StringLiteral kIdiomRecognizer = "LoopIdiomRecognizePass";
inline constexpr StringLiteral kInliner = "InlinerPass";
inline constexpr StringLiteral kInliningPipeline = "ModuleInlinerWrapperPass";
inline constexpr StringLiteral kLateUnroller = "LoopUnrollPass";
inline constexpr StringLiteral kLoopVectorizer = "LoopVectorizePass";
inline constexpr StringLiteral kMatrixLowering = "LowerMatrixIntrinsicsPass";
inline constexpr StringLiteral kSimplifyCfg = "SimplifyCFGPass";
inline constexpr StringLiteral kSlp = "SLPVectorizerPass";
inline constexpr StringLiteral kVectorCombine = "VectorCombinePass";
/// These make a branch or a table of a select.
inline constexpr std::array<StringLiteral, 5> kBranching = {
    "ControlHeightReductionPass", "SimpleLoopUnswitchPass", kIdiomRecognizer, "JumpThreadingPass",
    "DFAJumpThreadingPass"};
}  // namespace llvm_pass

/// What LLVM's own pipeline runs after it has copied a loop, or a part of one.
inline constexpr StringLiteral kTidyLoops =
    "simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),loop(indvars,loop-deletion),"
    "simplifycfg,instcombine<no-verify-fixpoint>";

/// The plugin's own last pass.
inline constexpr StringLiteral kFinish = "truecost-finish";

inline bool instruments_or_applies_profile(StringRef pass) {
  return pass.starts_with("PGOInstrumentation") && !pass.ends_with("Var");
}

inline bool simplifies_cycle(StringRef pass) { return pass.starts_with("CGSCCToFunction"); }

/// Whether the pass does nothing but run others, which are shown in their turn. The adaptor for
/// loops is not counted, since it also puts them in form.
inline bool only_runs_others(StringRef pass) {
  return pass.starts_with("PassManager<") || pass.starts_with("ModuleTo") ||
         pass.starts_with("CGSCCTo") || pass.starts_with("ExtraFunctionPassManager<") ||
         pass.starts_with("RequireAnalysisPass<") || pass.starts_with("InvalidateAnalysisPass<") ||
         pass == "DevirtSCCRepeatedPass" || pass == llvm_pass::kInliningPipeline ||
         pass == "CoroConditionalWrapper" || pass.starts_with("truecost-");
}

/// Instrumentation is shown the IR as constant, although the pass is about to change it.
template <typename T>
T* unwrap(const llvm::Any& unit) {
  const auto* held = llvm::any_cast<const T*>(&unit);
  return held == nullptr ? nullptr : const_cast<T*>(*held);
}

/// Of a cycle, the first. Null for a module.
inline Function* function_of(const llvm::Any& unit) {
  if (auto* loop = unwrap<Loop>(unit)) return loop->getHeader()->getParent();
  if (auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit)) return &cycle->begin()->getFunction();
  return unwrap<Function>(unit);
}

}  // namespace truecost::passes
