#include "passes/rust/prepare.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

#include "passes/log/side_files.h"
#include "passes/plugin_options.h"
#include "passes/rust/backtrace_code.h"

namespace truecost::passes {
namespace {

struct SetApartBacktraces : llvm::PassInfoMixin<SetApartBacktraces> {
  static llvm::PreservedAnalyses run(Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    module.setSourceFileName(option::source);
    if (option::drops_debug_info) llvm::StripDebugInfo(module);
    if (llvm::Error error = write_bitcode(*take_backtrace_code(module), option::prepare_rust))
      module.getContext().emitError("truecost: " + llvm::toString(std::move(error)));
    return llvm::PreservedAnalyses::none();
  }
};

/// As PGO does before it counts. Every loop calls an iterator, which would otherwise have one set
/// of counts for the whole program.
llvm::ModuleInlinerWrapperPass small_function_inliner() {
  constexpr int kThreshold = 75;
  constexpr int kHintThreshold = 325;
  llvm::InlineParams limits;
  limits.DefaultThreshold = kThreshold;
  limits.HintThreshold = kHintThreshold;
  llvm::FunctionPassManager cleanup;
  cleanup.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
  cleanup.addPass(llvm::EarlyCSEPass());
  cleanup.addPass(llvm::SimplifyCFGPass(llvm::SimplifyCFGOptions().convertSwitchRangeToICmp(true)));
  cleanup.addPass(llvm::InstCombinePass());
  llvm::ModuleInlinerWrapperPass inliner(limits);
  inliner.getPM().addPass(llvm::createCGSCCToFunctionPassAdaptor(std::move(cleanup)));
  return inliner;
}

}  // namespace

void add_rust_preparation(llvm::ModulePassManager& passes) {
  passes.addPass(SetApartBacktraces());
  passes.addPass(small_function_inliner());
  passes.addPass(llvm::GlobalDCEPass());
}

}  // namespace truecost::passes
