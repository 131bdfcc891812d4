// The entry point. To try it:
//   clang-22 -O3 -fpass-plugin=truecost-plugin.so -mllvm -truecost-plan=plan.json -c a.c
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/Process.h>

#include "models/plan/plugin_variables.h"
#include "passes/compile.h"
#include "passes/ir_unit.h"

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
cl::opt<bool> frames("truecost-frames",
                     cl::desc("Write the size of each stack frame beside the log"));
cl::opt<std::string> certificates(
    "truecost-certificates", cl::value_desc("folder"),
    cl::desc("Where compiles of one source with one set of flags share what they have certified"));
cl::opt<bool> awaits_profile(
    "truecost-await-profile",
    cl::desc("Steer nothing until PGO has instrumented or annotated the code"));

std::string variable(const char* name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

/// Tells the compile that the pipeline has come this far.
template <bool (Compile::*Reached)(llvm::Module&)>
struct Milestone : llvm::PassInfoMixin<Milestone<Reached>> {
  explicit Milestone(std::shared_ptr<Compile> compile) : compile(std::move(compile)) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    const bool changed = !compile->is_rehearsing() && (*compile.*Reached)(module);
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
  static llvm::StringRef name() {
    return Reached == &Compile::finish ? kFinish : "truecost-milestone";
  }
  static bool isRequired() { return true; }

  std::shared_ptr<Compile> compile;
};

// PassBuilder keeps its target machine private. An explicit instantiation may name any member.
llvm::TargetMachine* machine_of(const llvm::PassBuilder& builder);
template <llvm::TargetMachine* llvm::PassBuilder::* Member>
struct MachineAccess {
  friend llvm::TargetMachine* machine_of(const llvm::PassBuilder& builder) {
    return builder.*Member;
  }
};
template struct MachineAccess<&llvm::PassBuilder::TM>;

struct NestPass : llvm::PassInfoMixin<NestPass> {
  NestPass(std::shared_ptr<Compile> compile, llvm::PassBuilder& builder)
      : compile(std::move(compile)), builder(&builder) {}

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    if (compile->is_rehearsing()) return llvm::PreservedAnalyses::all();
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

Stage stage_of(llvm::ThinOrFullLTOPhase phase) {
  using enum llvm::ThinOrFullLTOPhase;
  if (phase == ThinLTOPreLink) return Stage::kBeforeThinLink;
  if (phase == FullLTOPreLink) return Stage::kBeforeFullLink;
  return phase == ThinLTOPostLink ? Stage::kThinLink : Stage::kOnly;
}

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
                                         .frames = frames || !link_logs.empty(),
                                         .certificates = certificates,
                                         .stale_folder = variable(kStaleFolderVariable)},
                                builder, machine_of(builder));
  instrument(*callbacks, compile);
  builder.registerAnalysisRegistrationCallback(
      [compile](llvm::FunctionAnalysisManager& analyses) { compile->use(analyses); });

  const auto finish = [compile](llvm::ModulePassManager& passes, auto... /*level_and_phase*/) {
    passes.addPass(Milestone<&Compile::finish>(compile));
  };
  builder.registerPipelineStartEPCallback(
      [compile](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(Milestone<&Compile::start>(compile));
      });
  builder.registerOptimizerEarlyEPCallback([compile](llvm::ModulePassManager& passes,
                                                     llvm::OptimizationLevel level,
                                                     llvm::ThinOrFullLTOPhase phase) {
    passes.addPass(Milestone<&Compile::end_inlining>(compile));
    compile->enter(stage_of(phase), level);
  });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [compile](llvm::ModulePassManager&, llvm::OptimizationLevel level) {
        compile->enter(Stage::kFullLink, level);
      });
  builder.registerFullLinkTimeOptimizationLastEPCallback(finish);
  builder.registerVectorizerStartEPCallback(
      [compile, &builder](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(NestPass(compile, builder));
      });
  builder.registerOptimizerLastEPCallback(finish);
  // For opt, whose pipelines have no extension points when they are written out.
  builder.registerPipelineParsingCallback(
      [compile](llvm::StringRef name, llvm::ModulePassManager& passes,
                llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
        if (name != kFinish) return false;
        passes.addPass(Milestone<&Compile::finish>(compile));
        return true;
      });
}

}  // namespace
}  // namespace truecost::passes

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "truecost", TRUECOST_VERSION, truecost::passes::register_with};
}
