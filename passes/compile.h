// Follows one module through LLVM's pipeline, and hands each pass that can be steered to its
// steering.
#pragma once

#include <llvm/ADT/Any.h>

#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "passes/remark_tap.h"
#include "passes/safety/guard.h"
#include "passes/steering.h"
#include "passes/tti_overlay.h"

namespace llvm {
class OptimizationLevel;
}

namespace truecost::passes {

struct Settings {
  std::string plan_path;
  std::string log_folder;
  bool verify = false;
  bool preview = false;
  bool shift = false;
  bool prices = false;
  bool keep_ir = false;
  bool strict = false;
  bool awaits_profile = false;
  bool frames = false;
  std::string certificates;
  /// Where overrides that went stale or are unsafe are marked.
  std::string stale_folder;
};

class Compile {
 public:
  Compile(Settings settings, llvm::PassBuilder& builder, llvm::TargetMachine* machine)
      : settings_(std::move(settings)), host_{.builder = &builder, .machine = machine} {}

  void use(llvm::FunctionAnalysisManager& analyses) {
    if (!host_.rehearsing) host_.analyses = &analyses;
  }
  bool is_rehearsing() const { return host_.rehearsing; }

  /// While one of LLVM's own pipelines is being put together.
  void enter(Stage stage, llvm::OptimizationLevel level);

  // Pass instrumentation. `unit` is the module, cycle of functions, function or loop.
  bool should_run(llvm::StringRef pass, const llvm::Any& unit);
  void before_pass(llvm::StringRef pass, const llvm::Any& unit);
  void after_pass(llvm::StringRef pass);

  // Fixed points in the pipeline, in this order. A hand-written pipeline may lack the first three.
  // Each returns whether it changed the code.
  bool start(llvm::Module& module);
  bool end_inlining(llvm::Module& module);
  bool before_vectorizer(llvm::Function& function, PipelineRunner run);
  bool finish(llvm::Module& module);

 private:
  /// Empty for a function that the plan neither changes nor watches.
  std::optional<Target> target(llvm::Function& function);
  void open(llvm::Module& module);
  [[nodiscard]] bool steers() const;
  void guard(llvm::Module& module);
  void settle(llvm::Function& function);
  void refuse_stale_plan(llvm::Module& module);
  void log(llvm::Module& module);
  bool preview_skips(llvm::StringRef pass, const llvm::Any& unit);
  void begin_steering(llvm::StringRef pass, llvm::Function& function,
                      std::unique_ptr<Steering> steering);

  Settings settings_;
  PlanFile plan_;
  Host host_;
  std::optional<Unit> unit_;
  /// Only for an active unit.
  std::optional<Guard> guard_;
  Stage stage_ = Stage::kOnly;
  std::shared_lock<std::shared_mutex> options_shared_;
  std::unique_lock<std::shared_mutex> options_owned_;
  bool finished_ = false;
  bool inlining_began_ = false;
  bool before_inlining_ends_ = false;

  std::shared_ptr<Overlays> overlays_ = std::make_shared<Overlays>();
  std::string steered_pass_;
  std::unique_ptr<Steering> steering_;
  std::optional<RemarkTap> tap_;
};

}  // namespace truecost::passes
