// Optimizes copies of a module as the compiler would with no plan, to see what it makes of them.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "passes/analysis/identity.h"
#include "passes/compat/host.h"
#include "passes/safety/freedom.h"

namespace truecost::passes {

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
  Rehearsal(Host& host, const Module& module);

  Rehearsed bare();
  Rehearsed pinned(Arithmetic& arithmetic);
  /// Replaces all that `module` holds by the bare compiler's code.
  void make_bare(Module& module);

 private:
  Rehearsed run(llvm::LLVMContext& context, Arithmetic* pinned,
                llvm::function_ref<void(Module&)> at_finish);

  Host& host_;
  std::string name_;
  bool discards_names_;
  llvm::SmallVector<char, 0> bitcode_;
};

}  // namespace truecost::passes
