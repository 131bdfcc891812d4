#include "passes/safety/rehearsal.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/SaveAndRestore.h>

#include "passes/compat/instrumentation.h"
#include "passes/compat/remarks.h"
#include "passes/safety/pins.h"

namespace truecost::passes {
namespace {

/// The compiler's own, which knows of -fveclib and -fno-builtin.
class HostLibrary : public llvm::PassInfoMixin<HostLibrary> {
 public:
  using Result = llvm::TargetLibraryInfo;
  // NOLINTNEXTLINE(readability-identifier-naming): the name by which LLVM asks.
  static llvm::AnalysisKey* ID() { return llvm::TargetLibraryAnalysis::ID(); }

  explicit HostLibrary(llvm::FunctionAnalysisManager& host) : host_(&host) {}

  llvm::TargetLibraryInfo run(Function& function, llvm::FunctionAnalysisManager& /*own*/) {
    llvm::TargetLibraryInfo library = host_->getResult<llvm::TargetLibraryAnalysis>(function);
    host_->clear(function, function.getName());
    return library;
  }

 private:
  llvm::FunctionAnalysisManager* host_;
};

struct InliningListener final : RemarkListener {
  explicit InliningListener(Rehearsed& found) : found(found) {}

  bool wants_remarks() override { return !in_slp; }
  void on_remark(const Remark& remark) override {
    if (!remark.isPassed() || remark.getPassName() != "inline") return;
    found.inlined[remark.getFunction().getName()].insert(remark_text(remark, "Callee"));
  }

  Rehearsed& found;
  /// It inlines nothing, and see compat/slp_remarks.h.
  bool in_slp = false;
};

void move_contents(Module& from, Module& into) {
  into.dropAllReferences();
  for (llvm::GlobalValue* old : llvm::to_vector(llvm::make_pointer_range(into.global_values()))) {
    old->replaceAllUsesWith(llvm::PoisonValue::get(old->getType()));
    old->eraseFromParent();
  }
  into.getComdatSymbolTable().clear();
  for (llvm::GlobalObject& object : from.global_objects()) {
    const llvm::Comdat* group = object.getComdat();
    if (group == nullptr) continue;
    llvm::Comdat* same = into.getOrInsertComdat(group->getName());
    same->setSelectionKind(group->getSelectionKind());
    object.setComdat(same);
  }
  into.getFunctionList().splice(into.end(), from.getFunctionList());
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(from.globals())) {
    variable.removeFromParent();
    into.insertGlobalVariable(&variable);
  }
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(from.aliases())) {
    alias.removeFromParent();
    into.insertAlias(&alias);
  }
  for (llvm::GlobalIFunc& resolved : llvm::make_early_inc_range(from.ifuncs())) {
    resolved.removeFromParent();
    into.insertIFunc(&resolved);
  }
  for (llvm::NamedMDNode& list : into.named_metadata()) list.clearOperands();
  for (llvm::NamedMDNode& list : from.named_metadata()) {
    llvm::NamedMDNode* same = into.getOrInsertNamedMetadata(list.getName());
    for (llvm::MDNode* node : list.operands()) same->addOperand(node);
  }
}

}  // namespace

Rehearsal::Rehearsal(Host& host, const Module& module)
    : host_(host),
      name_(module.getModuleIdentifier()),
      discards_names_(module.getContext().shouldDiscardValueNames()) {
  llvm::raw_svector_ostream stream(bitcode_);
  // Passes go through a value's uses in their order.
  llvm::WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
}

Rehearsed Rehearsal::run(llvm::LLVMContext& context, Arithmetic* pinned,
                         llvm::function_ref<void(Module&)> at_finish) {
  Rehearsed found;
  InliningListener listener(found);
  const DiagnosticTap muted(context, DiagnosticTap::kMuted, &listener);
  context.setDiscardValueNames(discards_names_);
  const std::unique_ptr<Module> module = llvm::cantFail(
      llvm::parseBitcodeFile({StringRef(bitcode_.data(), bitcode_.size()), name_}, context));

  const llvm::SaveAndRestore rehearsing(host_.rehearsing, true);
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skips_optnone(/*DebugLogging=*/false);
  skips_optnone.registerCallbacks(callbacks);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
  const auto instrumentation = [&] { return llvm::PassInstrumentationAnalysis(&callbacks); };
  loops.registerPass(instrumentation);
  functions.registerPass(instrumentation);
  cycles.registerPass(instrumentation);
  modules.registerPass(instrumentation);
  functions.registerPass([&] { return HostLibrary(*host_.analyses); });
  host_.builder->registerModuleAnalyses(modules);
  host_.builder->registerCGSCCAnalyses(cycles);
  host_.builder->registerFunctionAnalyses(functions);
  host_.builder->registerLoopAnalyses(loops);
  host_.builder->crossRegisterProxies(loops, functions, cycles, modules);

  std::optional<Pins> pins;
  if (pinned != nullptr) {
    pins.emplace(*pinned, functions, std::make_shared<Overlays>(),
                 [](const auto&) { return true; });
  }
  bool finished = false;
  callbacks.registerShouldRunOptionalPassCallback([&](const auto&...) { return !finished; });
  callbacks.registerBeforeNonSkippedPassCallback([&](StringRef pass, const llvm::Any& unit) {
    listener.in_slp = pass == llvm_pass::kSlp;
    if (pins) pins->before_pass(pass, unit);
    if (pass != kFinish) return;
    finished = true;
    for (const Function& function : *module) {
      if (!function.isDeclaration()) found.optimized[function.getName()] = code_hash(function);
      if (trusts_narrow_conversion(function)) found.open.insert(function.getName());
    }
    modules.clear();
    at_finish(*module);
  });
  callbacks.registerAfterPassCallback([&](StringRef pass, const llvm::Any& unit, auto&&) {
    if (pins) pins->after_pass(pass);
    const auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit);
    if (cycle == nullptr || !simplifies_cycle(pass)) return;
    for (const llvm::LazyCallGraph::Node& node : *cycle) {
      found.simplified[node.getName()] = code_hash(node.getFunction());
    }
  });
  callbacks.registerAfterPassInvalidatedCallback([&](StringRef pass, auto&&) {
    if (pins) pins->after_pass(pass);
  });
  host_.pipeline().run(*module, modules);
  return found;
}

Rehearsed Rehearsal::bare() {
  llvm::LLVMContext context;
  return run(context, nullptr, [](Module&) {});
}

Rehearsed Rehearsal::pinned(Arithmetic& arithmetic) {
  llvm::LLVMContext context;
  // It remembers addresses, and those of this context will be used again.
  Arithmetic own = arithmetic;
  return run(context, &own, [](Module&) {});
}

void Rehearsal::make_bare(Module& module) {
  host_.analyses->clear();
  run(module.getContext(), nullptr, [&](Module& bare) { move_contents(bare, module); });
}

}  // namespace truecost::passes
