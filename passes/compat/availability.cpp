#include "passes/compat/availability.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

#include <array>

#include "passes/compat/llvm_options.h"
#include "passes/compat/renamed.h"

namespace truecost::passes {
namespace {

struct FirstVersion {
  std::string_view knob;
  int version;
};

// A knob that is an option needs no row, since LLVM says which options it has.
constexpr auto kFirstVersions = std::to_array<FirstVersion>({
    // Earlier versions do not ask TargetTransformInfo, or do not transform such loops.
    {"inline.last-call-bonus", 20},
    {"unroll.early-exits", 20},
    {"vectorize.epilogue-min-width", 20},
    {"early-exit.width", 21},
    {"early-exit.interleave", 22},
    // The pass runs before the first point at which a function's settings can be made.
    {"codegen.fewest-registers", 21},
    {"codegen.strength-reduction", 21},
    // The proofs for loop nests cover the faults that these passes have in that version.
    {"nest.interchange", 22},
    {"nest.polly", 22},
    // They were shown to keep results only with that flang.
    {"fortran.inline-intrinsics", 22},
    {"fortran.matmul-elemental", 22},
});

}  // namespace

bool is_available(const Knob& knob, const Module& module) {
  const bool is_x86 = triple_of(module).isX86();
  const auto has_option = [&](StringRef setting) {
    return find_llvm_option(setting.split('=').first) != nullptr &&
           (is_x86 || !setting.starts_with("x86-"));
  };
  const auto* first = std::ranges::find(kFirstVersions, knob.name, &FirstVersion::knob);
  if (first != kFirstVersions.end() && first->version > LLVM_VERSION_MAJOR) return false;
  if (knob.name == "nest.polly") return has_option("polly");
  // Other code generators work on the whole module after that point.
  if (LLVM_VERSION_MAJOR < 21 && knob.is_in_codegen() &&
      (knob.options.size() > 0 || !knob.pass.empty()) && !is_x86)
    return false;
  return (knob.llvm_option.empty() || has_option(knob.llvm_option)) &&
         (knob.options.size() == 0 || llvm::any_of(knob.options, has_option));
}

bool may_force_interleaving([[maybe_unused]] Loop& loop,
                            [[maybe_unused]] llvm::FunctionAnalysisManager& analyses) {
#if LLVM_VERSION_MAJOR >= 22
  return true;
#else
  // Analyses of its own, so that the vectorizer finds nothing in its caches.
  Function& function = *loop.getHeader()->getParent();
  auto& library = analyses.getResult<llvm::TargetLibraryAnalysis>(function);
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  const llvm::LoopAccessInfo accesses(loops.getLoopFor(loop.getHeader()), &evolution,
                                      /*TTI=*/nullptr, &library,
                                      &analyses.getResult<llvm::AAManager>(function), &dominators,
                                      &loops);
  return accesses.canVectorizeMemory() && accesses.getDepChecker().isSafeForAnyVectorWidth();
#endif
}

}  // namespace truecost::passes
