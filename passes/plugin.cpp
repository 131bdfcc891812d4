// The entry point. To try it:
//   clang-22 -O3 -fpass-plugin=truecost-plugin.so -mllvm -truecost-plan=plan.json -c a.c
#include "passes/compat/instrumentation.h"
#include "passes/pipeline_driver.h"
#include "passes/plugin_options.h"
#include "passes/rust/prepare.h"

namespace truecost::passes {
namespace {

/// Tells the driver that the pipeline has come this far.
template <bool (PipelineDriver::*Reached)(Module&)>
struct Milestone : llvm::PassInfoMixin<Milestone<Reached>> {
  llvm::PreservedAnalyses run(Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    const bool changed = !driver->is_rehearsing() && (*driver.*Reached)(module);
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  static StringRef name() {
    return Reached == &PipelineDriver::finish ? kFinish : "truecost-milestone";
  }
  static bool isRequired() { return true; }

  std::shared_ptr<PipelineDriver> driver;
};

struct BeforeVectorizer : llvm::PassInfoMixin<BeforeVectorizer> {
  llvm::PreservedAnalyses run(Function& function, llvm::FunctionAnalysisManager& /*all*/) const {
    const bool changed = !driver->is_rehearsing() && driver->before_vectorizer(function);
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }

  std::shared_ptr<PipelineDriver> driver;
};

void register_with(llvm::PassBuilder& builder) {
  if (!option::prepare_rust.empty()) {
    builder.registerPipelineStartEPCallback(
        [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
          add_rust_preparation(passes);
        });
    return;
  }
  llvm::PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks();
  if (callbacks == nullptr) return;
  // One for each builder, because ThinLTO runs several pipelines at once.
  const auto driver = std::make_shared<PipelineDriver>(builder);
  callbacks->registerShouldRunOptionalPassCallback(
      std::bind_front(&PipelineDriver::should_run, driver));
  callbacks->registerBeforeNonSkippedPassCallback(
      std::bind_front(&PipelineDriver::before_pass, driver));
  const auto after = [driver](StringRef pass, const auto&...) { driver->after_pass(pass); };
  callbacks->registerAfterPassCallback(after);
  callbacks->registerAfterPassInvalidatedCallback(after);
  builder.registerAnalysisRegistrationCallback(
      [driver](llvm::FunctionAnalysisManager& analyses) { driver->use(analyses); });
  builder.registerAnalysisRegistrationCallback(
      [driver](llvm::ModuleAnalysisManager& analyses) { driver->use(analyses); });

  const auto finish = [driver](llvm::ModulePassManager& passes, auto... /*level_and_phase*/) {
    passes.addPass(Milestone<&PipelineDriver::finish>{.driver = driver});
  };
  const auto has_start = std::make_shared<bool>(false);
  builder.registerPipelineStartEPCallback(
      [driver, has_start](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
        *has_start = true;
        passes.addPass(Milestone<&PipelineDriver::start>{.driver = driver});
      });
  const auto before_propagation = [driver](llvm::ModulePassManager& passes, auto... /*level*/) {
    passes.addPass(Milestone<&PipelineDriver::before_propagation>{.driver = driver});
  };
  builder.registerPipelineEarlySimplificationEPCallback(before_propagation);
  builder.registerOptimizerEarlyEPCallback([driver, has_start](llvm::ModulePassManager& passes,
                                                               llvm::OptimizationLevel level,
                                                               auto... phase) {
    passes.addPass(Milestone<&PipelineDriver::end_inlining>{.driver = driver});
    driver->enter(stage_of(phase_of(*has_start, phase...)), level);
  });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [driver, before_propagation](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
        before_propagation(passes);
        driver->enter(Stage::kFullLink, level);
      });
  builder.registerFullLinkTimeOptimizationLastEPCallback(finish);
  builder.registerVectorizerStartEPCallback(
      [driver](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(BeforeVectorizer{.driver = driver});
      });
  builder.registerOptimizerLastEPCallback(finish);
  // For opt, whose pipelines have no extension points when they are written out.
  builder.registerPipelineParsingCallback([finish](StringRef name, llvm::ModulePassManager& passes,
                                                   ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (name == kFinish) finish(passes);
    return name == kFinish;
  });
}

}  // namespace
}  // namespace truecost::passes

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "truecost", TRUECOST_VERSION, truecost::passes::register_with};
}
