// Follows one module through LLVM's pipeline, and hands each pass that can be steered to its
// steering.
#pragma once

#include <llvm/ADT/Any.h>

#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>

#include "passes/remark_tap.h"
#include "passes/steering.h"
#include "passes/tti_overlay.h"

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
  /// Holds an empty file for the fingerprint of each override that went stale.
  std::string stale_folder;
};

class Compile {
 public:
  explicit Compile(Settings settings) : settings_(std::move(settings)) {}

  void use(llvm::FunctionAnalysisManager& analyses) { analyses_ = &analyses; }

  /// While the pipeline is being put together.
  void enter(Stage stage) { stage_ = stage; }

  // Pass instrumentation. `unit` is the module, cycle of functions, function or loop.
  bool should_run(llvm::StringRef pass, const llvm::Any& unit);
  void before_pass(llvm::StringRef pass, const llvm::Any& unit);
  void after_pass(llvm::StringRef pass);

  // Fixed points in the pipeline, in this order. A hand-written pipeline may lack the first three.
  void start(llvm::Module& module);
  void end_inlining(llvm::Module& module);
  bool before_vectorizer(llvm::Function& function, PipelineRunner run);
  void finish(llvm::Module& module);

 private:
  /// Empty for a function that the plan neither changes nor watches.
  std::optional<Target> target(llvm::Function& function);
  void open(llvm::Module& module);
  [[nodiscard]] bool steers() const;
  void note_staleness(llvm::Module& module);
  bool preview_skips(llvm::StringRef pass, const llvm::Any& unit);
  void begin_steering(llvm::StringRef pass, llvm::Function& function,
                      std::unique_ptr<Steering> steering);

  Settings settings_;
  PlanFile plan_;
  llvm::FunctionAnalysisManager* analyses_ = nullptr;
  std::optional<Unit> unit_;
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
