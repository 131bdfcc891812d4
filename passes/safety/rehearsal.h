// Optimizes copies of a module as the compiler would with no plan, to see what it makes of them.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/PassManager.h>

#include <functional>

#include "passes/identity.h"
#include "passes/safety/freedom.h"

namespace llvm {
class LLVMContext;
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace truecost::passes {

/// The compiler that has loaded the plugin.
struct Host {
  llvm::PassBuilder* builder = nullptr;
  /// May be null.
  llvm::TargetMachine* machine = nullptr;
  llvm::FunctionAnalysisManager* analyses = nullptr;
  /// Makes the pipeline that is running. Empty where that was written by hand.
  std::function<llvm::ModulePassManager()> pipeline;
  /// While this is set, the plugin's own passes belong to a rehearsal and do nothing.
  bool rehearsing = false;
};

/// What became of each function, by name.
struct Rehearsed {
  /// As its callers inlined it.
  llvm::StringMap<Hash> simplified;
  llvm::StringMap<Hash> optimized;
  /// Those in whose optimized code the code generator still has a choice.
  llvm::StringSet<> open;
  /// The functions that were inlined into it.
  llvm::StringMap<llvm::StringSet<>> inlined;
};

class Rehearsal {
 public:
  /// Call before any pass has changed `module`.
  Rehearsal(Host& host, const llvm::Module& module);

  Rehearsed bare();
  Rehearsed pinned(Arithmetic& arithmetic);
  /// Replaces all that `module` holds by the bare compiler's code.
  void make_bare(llvm::Module& module);

 private:
  Rehearsed run(llvm::LLVMContext& context, Arithmetic* pinned,
                llvm::function_ref<void(llvm::Module&)> at_finish);

  Host& host_;
  std::string name_;
  bool discards_names_;
  llvm::SmallVector<char, 0> bitcode_;
};

}  // namespace truecost::passes
