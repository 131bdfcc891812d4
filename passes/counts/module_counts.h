// A module's counts on their way through the pipeline: those that it has, or is to gather.
#pragma once

#include <llvm/Support/JSON.h>

#include "passes/compat/summary_view.h"
#include "passes/plan/module_plan.h"

namespace truecost::passes {

class ModuleCounts {
 public:
  explicit ModuleCounts(const Host& host) : host_(host) {}

  /// Only in a job's counting build. Returns whether this is one.
  bool gather(ModulePlan& plan, Module& module, const std::string& log_folder);
  /// Null in any other.
  llvm::json::Value take_layout() { return std::move(layout_); }
  /// Rust code has been simplified before, and its one run cannot repay a whole program's compile.
  bool skips_optimizer() const { return skips_optimizer_; }

  /// Returns whether any function got counts.
  bool apply(ModulePlan& plan, Module& module);
  /// Keeps the pass from treating code without counts otherwise than the bare compiler does.
  void before_pass(const llvm::Any& unit);
  /// Call before the analyses go.
  void end() { view_.reset(); }

 private:
  const Host& host_;
  llvm::json::Value layout_ = nullptr;
  bool skips_optimizer_ = false;
  std::optional<SummaryView> view_;
};

}  // namespace truecost::passes
