// One request to a paused compile: takes a few functions through the rest of the pipeline, and
// makes an object of each, which replaces it in the patchable object.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "passes/compat/host.h"
#include "passes/patch/patchable.h"
#include "passes/plan/plan_file.h"

namespace truecost::passes {

/// The others become declarations.
void drop_bodies(Module& module, Host& host, llvm::function_ref<bool(const Function&)> is_kept);

class PatchTask {
 public:
  /// Like all here, it ends the process where no patch can be made.
  PatchTask(std::string folder, Patchable& patchable, Host& host);

  [[nodiscard]] const PlanFile& plan() const { return plan_; }
  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// Before inlining: keeps the functions, all that they may inline, and those that call these.
  void keep_what_inlining_needs(Module& module);
  /// After inlining: keeps the functions, and what the patchable object cannot give them.
  void keep_own_functions(Module& module);
  /// Whether the pass is of no use, or would be misled by the code that is gone.
  [[nodiscard]] bool skips(StringRef pass, const llvm::Any& unit) const;

  [[noreturn]] void emit(Module& module);
  [[noreturn]] static void give_up();

 private:
  [[nodiscard]] bool is_asked_for(const Function& function) const;
  [[nodiscard]] bool is_idle(const Function* function) const {
    return function != nullptr && idle_.contains(function->getName());
  }

  /// Whether its body could make no difference to its callers.
  [[nodiscard]] bool stays_a_call(const Function& callee) const;

  std::string folder_;
  Patchable& patchable_;
  Host& host_;
  PlanFile plan_;
  /// Callers that are only kept so that their callees are treated as in the whole file. By name,
  /// since passes replace functions.
  llvm::StringSet<> idle_;
  bool inlining_ = false;
};

}  // namespace truecost::passes
