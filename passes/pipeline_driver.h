// Follows one module through LLVM's pipeline, and runs the registry's transforms and the guard
// at their points in it.
#pragma once

#include <llvm/ADT/Any.h>

#include <memory>
#include <optional>

#include "models/plan/patch_protocol.h"
#include "passes/counts/module_counts.h"
#include "passes/patch/patch_task.h"
#include "passes/plugin_options.h"
#include "passes/safety/guard.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {

class PipelineDriver {
 public:
  explicit PipelineDriver(llvm::PassBuilder& builder) : host_(builder) {}

  void use(llvm::FunctionAnalysisManager& analyses) {
    if (!host_.rehearsing) host_.analyses = &analyses;
  }
  void use(llvm::ModuleAnalysisManager& analyses) {
    if (!host_.rehearsing) host_.modules = &analyses;
  }
  bool is_rehearsing() const { return host_.rehearsing; }

  /// While one of LLVM's own pipelines is being put together.
  void enter(Stage stage, llvm::OptimizationLevel level);

  // Pass instrumentation. `unit` is the module, cycle of functions, function or loop.
  bool should_run(StringRef pass, const llvm::Any& unit);
  void before_pass(StringRef pass, const llvm::Any& unit);
  void after_pass(StringRef pass);

  // Fixed points in the pipeline, in this order. A hand-written pipeline may lack all but the last.
  // Each returns whether it changed the code.
  bool start(Module& module);
  bool before_propagation(Module& module);
  bool end_inlining(Module& module);
  bool before_vectorizer(Function& function);
  bool finish(Module& module);

 private:
  void open(Module& module);
  [[nodiscard]] bool steers() const;
  /// False for a function that the plan neither changes nor watches.
  bool steers(Function& function);
  std::optional<PassContext> context_for(const RegistryEntry& entry, Function& function);
  /// Returns whether one rewrote the function.
  bool run_hooks(StringRef when, Function& function);
  void guard(Module& module);
  /// Returns whether it changed the code.
  bool apply_counts(Module& module);
  void describe(Function& function);
  void settle(Function& function);
  void log(Module& module);
  void prepare_for_patches(Module& module);
  /// It also returns in each process that is to make patches from here on.
  void pause(Pause point, Module& module);
  llvm::Error make_patchable(Module& module);
  void write_patchable_object(Module& module);
  bool preview_skips(StringRef pass, const llvm::Any& unit);
  void begin_steering(const RegistryEntry& entry, const PassContext& context);

  const std::string log_folder_ = option::log_folder();
  bool awaits_profile_ = option::awaits_profile;
  PlanFile plan_file_;
  Host host_;
  std::optional<ModulePlan> plan_;
  /// Only for an active plan.
  std::optional<Guard> guard_;
  Stage stage_ = Stage::kOnly;
  std::optional<OptionsLock> options_lock_;
  ModuleCounts counts_{host_};
  bool finished_ = false;
  bool inlining_began_ = false;
  bool before_inlining_ends_ = false;
  /// Only in a compile or link that is to pause.
  std::optional<Patchable> patchable_;
  std::optional<Pause> last_pause_;
  /// Only in a process that makes patches.
  std::optional<PatchTask> task_;

  std::shared_ptr<Overlays> overlays_ = std::make_shared<Overlays>();
  StringRef steered_pass_;
  std::unique_ptr<Steering> steering_;
  std::optional<DiagnosticTap> tap_;
};

}  // namespace truecost::passes
