// Sees to it that a module's results stay the bare compiler's. Its two halves decide where a plan
// may act, and it keeps pins and masks on that code while passes run.
#pragma once

#include "passes/compat/remarks.h"
#include "passes/safety/late_guard.h"
#include "passes/safety/masks.h"
#include "passes/safety/pins.h"

namespace truecost::passes {

class Guard {
 public:
  /// Call before any pass has changed `module`. `certificates` is a folder, or empty. With
  /// `offers`, watched functions are certified even where they have no plan.
  Guard(ModulePlan& plan, Module& module, Host& host, std::shared_ptr<Overlays> overlays,
        const std::string& certificates, bool offers);

  const EarlyGuard& early() const { return early_; }
  LateGuard& late() { return late_; }

  /// For a patch: the overrides have been replaced, before inlining.
  void judge_again(Module& module);

  void before_pass(StringRef pass, const llvm::Any& unit);
  void after_pass(StringRef pass);
  /// Whether the code that had to stay bare has.
  bool is_held(Module& module);
  /// Undoes the whole plan if it has not. Returns whether it did.
  bool undo_unless_held(Module& module);
  /// Readies the changed functions for the code generator.
  void secure(Module& module);

 private:
  void mark_near_plan();

  ModulePlan& plan_;
  CertificateFolder stored_;
  EarlyGuard early_;
  LateGuard late_;
  Pins pins_;
  MaskTracker masks_;
  std::optional<DiagnosticTap> muted_;
};

}  // namespace truecost::passes
