// The entry point. To try it:
//   clang-22 -O3 -fpass-plugin=truecost-plugin.so -mllvm -truecost-plan=plan.json -c a.c
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/Process.h>

#include "models/plugin_variables.h"
#include "passes/compile.h"

namespace truecost::passes {
namespace {

namespace cl = llvm::cl;

cl::opt<std::string> plan_path("truecost-plan", cl::value_desc("file"),
                               cl::desc("The plan to apply, as JSON"));
cl::opt<std::string> log_folder("truecost-log", cl::value_desc("folder"),
                                cl::desc("Where to write what was asked and decided"));
cl::opt<bool> verifies("truecost-verify", cl::desc("Run the IR verifier on the optimized module"));
cl::opt<bool> preview("truecost-preview",
                      cl::desc("Optimize only what the watched functions' logs depend on"));
cl::opt<bool> shift("truecost-shift", cl::desc("Move the code, to try it in another layout"));
cl::opt<bool> prices("truecost-prices",
                     cl::desc("Log what LLVM charges for watched loops, instead of their options"));
cl::opt<bool> keep_ir("truecost-keep-ir",
                      cl::desc("Write the unoptimized code beside the log, as FILE.bc"));
cl::opt<bool> strict("truecost-strict", cl::desc("Fail where the plan for a function is stale"));
cl::opt<bool> awaits_profile(
    "truecost-await-profile",
    cl::desc("Steer nothing until PGO has instrumented or annotated the code"));

std::string variable(const char* name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

/// Tells the compile that the pipeline has come this far.
struct Milestone : llvm::PassInfoMixin<Milestone> {
  Milestone(std::shared_ptr<Compile> compile, void (Compile::*reached)(llvm::Module&))
      : compile(std::move(compile)), reached(reached) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    (*compile.*reached)(module);
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  std::shared_ptr<Compile> compile;
  void (Compile::*reached)(llvm::Module&);
};

struct NestPass : llvm::PassInfoMixin<NestPass> {
  NestPass(std::shared_ptr<Compile> compile, llvm::PassBuilder& builder)
      : compile(std::move(compile)), builder(&builder) {}

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    const bool changed = compile->before_vectorizer(function, [&](llvm::StringRef text) {
      llvm::FunctionPassManager pipeline;
      if (llvm::errorToBool(builder->parsePassPipeline(pipeline, text))) return false;
      analyses.invalidate(function, llvm::PreservedAnalyses::none());
      pipeline.run(function, analyses);
      return true;
    });
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }

  std::shared_ptr<Compile> compile;
  llvm::PassBuilder* builder;
};

void instrument(llvm::PassInstrumentationCallbacks& callbacks,
                const std::shared_ptr<Compile>& compile) {
  using llvm::Any;
  using llvm::PreservedAnalyses;
  using llvm::StringRef;
  callbacks.registerShouldRunOptionalPassCallback(
      [compile](StringRef pass, const Any& unit) { return compile->should_run(pass, unit); });
  callbacks.registerBeforeNonSkippedPassCallback(
      [compile](StringRef pass, const Any& unit) { compile->before_pass(pass, unit); });
  callbacks.registerAfterPassCallback(
      [compile](StringRef pass, const Any&, const PreservedAnalyses&) {
        compile->after_pass(pass);
      });
  callbacks.registerAfterPassInvalidatedCallback(
      [compile](StringRef pass, const PreservedAnalyses&) { compile->after_pass(pass); });
}

void register_with(llvm::PassBuilder& builder) {
  llvm::PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks();
  if (callbacks == nullptr) return;
  const std::string link_logs = variable(kLinkLogsVariable);
  // One for each builder, because ThinLTO runs several pipelines at once.
  const auto compile =
      std::make_shared<Compile>(Settings{.plan_path = plan_path,
                                         .log_folder = log_folder.empty() ? link_logs : log_folder,
                                         .verify = verifies || !link_logs.empty(),
                                         .preview = preview,
                                         .shift = shift,
                                         .prices = prices,
                                         .keep_ir = keep_ir,
                                         .strict = strict,
                                         .awaits_profile = awaits_profile,
                                         .stale_folder = variable(kStaleFolderVariable)});
  instrument(*callbacks, compile);
  builder.registerAnalysisRegistrationCallback(
      [compile](llvm::FunctionAnalysisManager& analyses) { compile->use(analyses); });

  const auto milestone = [compile](void (Compile::*reached)(llvm::Module&)) {
    return [compile, reached](llvm::ModulePassManager& passes, auto... /*level_and_phase*/) {
      passes.addPass(Milestone(compile, reached));
    };
  };
  builder.registerPipelineStartEPCallback(milestone(&Compile::start));
  builder.registerOptimizerEarlyEPCallback(milestone(&Compile::end_inlining));
  builder.registerOptimizerEarlyEPCallback(
      [compile](llvm::ModulePassManager&, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase phase) {
        using enum llvm::ThinOrFullLTOPhase;
        if (phase == ThinLTOPreLink) compile->enter(Stage::kBeforeThinLink);
        if (phase == FullLTOPreLink) compile->enter(Stage::kBeforeFullLink);
        if (phase == ThinLTOPostLink) compile->enter(Stage::kThinLink);
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [compile](llvm::ModulePassManager&, llvm::OptimizationLevel) {
        compile->enter(Stage::kFullLink);
      });
  builder.registerFullLinkTimeOptimizationLastEPCallback(milestone(&Compile::finish));
  builder.registerVectorizerStartEPCallback(
      [compile, &builder](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(NestPass(compile, builder));
      });
  builder.registerOptimizerLastEPCallback(milestone(&Compile::finish));
  // For opt, whose pipelines have no extension points when they are written out.
  builder.registerPipelineParsingCallback(
      [compile](llvm::StringRef name, llvm::ModulePassManager& passes,
                llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
        if (name != "truecost-finish") return false;
        passes.addPass(Milestone(compile, &Compile::finish));
        return true;
      });
}

}  // namespace
}  // namespace truecost::passes

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "truecost", TRUECOST_VERSION, truecost::passes::register_with};
}
