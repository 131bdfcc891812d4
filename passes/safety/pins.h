// Takes the compiler's freedom out of functions while a pass runs on them, and puts it back
// afterwards. So a pinned function can be compared with a bare one, and passes no pin on to a
// caller that must stay bare.
#pragma once

#include <llvm/ADT/Any.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/ValueHandle.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "passes/safety/freedom.h"
#include "passes/tti/overlay.h"

namespace truecost::passes {

class Pins {
 public:
  using Choice = std::function<bool(const Function&)>;

  Pins(Arithmetic& arithmetic, llvm::FunctionAnalysisManager& analyses,
       std::shared_ptr<Overlays> overlays, Choice is_pinned)
      : arithmetic_(arithmetic),
        analyses_(analyses),
        overlays_(std::move(overlays)),
        is_pinned_(std::move(is_pinned)) {}

  void before_pass(StringRef pass, const llvm::Any& unit);
  void after_pass(StringRef pass);
  /// For the code generator, which has optimizations of its own.
  void pin_for_good(Function& function);

 private:
  struct Pinned {
    /// Null once the pass has deleted it.
    llvm::WeakVH function;
    /// Passes drop the mark from what they rebuild, so that these cannot be told from ours.
    bool has_own_fma = false;
  };

  void pin(Function& function);
  void forget();
  void seal_declarations(Module& module);

  Arithmetic& arithmetic_;
  llvm::FunctionAnalysisManager& analyses_;
  std::shared_ptr<Overlays> overlays_;
  Choice is_pinned_;

  /// How many passes are running, one inside the other.
  int depth_ = 0;
  /// The module that a pass was given, which may have copied pinned functions.
  Module* module_ = nullptr;
  std::vector<Pinned> pinned_;
  std::set<std::string> sealable_names_;
  std::vector<llvm::WeakVH> sealed_declarations_;
};

/// The call's callee as the front end wrote it, even while it is pinned.
std::string unpinned_name(const llvm::CallBase& call);

}  // namespace truecost::passes
