// A patchable object is one whose functions a later object can replace: each is weak, and each
// local symbol is global under a name of its own. Its exports tell a patch what it may refer to.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/ValueHandle.h>

#include "passes/analysis/identity.h"

namespace truecost::passes {

struct Export {
  /// The same for two versions of a function or variable only if one can stand for the other.
  Hash interface = 0;
  /// Of a variable.
  std::uint64_t alignment = 0;
  /// Of a function.
  Hash code = 0;
  bool was_local = false;
  /// Some call of it was.
  bool was_inlined = false;
};

class Patchable {
 public:
  /// `folder` is this compile's own, and `unit` its source file's name.
  Patchable(std::string folder, StringRef unit);

  [[nodiscard]] const std::string& folder() const { return folder_; }
  /// Call before inlining, whose passes give a local function other parameters.
  void note_local_functions(Module& module);

  /// Makes the optimized module patchable, and writes its exports into the folder.
  llvm::Error open(Module& module, const llvm::StringSet<>& inlined) const;

  /// In another process, once they are written.
  llvm::Error read_exports();
  /// Null unless the patchable object has the symbol, and it can stand for this one.
  [[nodiscard]] const Export* export_of(const llvm::GlobalValue& global) const;
  /// Gives a symbol that was local the name under which it is global.
  void promote(llvm::GlobalValue& global) const;

 private:
  [[nodiscard]] Hash interface_of(const llvm::GlobalValue& global) const;

  std::string folder_;
  std::string suffix_;
  /// A pass that changes a function's parameters makes a new function, which ends the handle.
  llvm::StringMap<llvm::WeakVH> local_functions_;
  llvm::StringMap<Export> exports_;
};

}  // namespace truecost::passes
