// Keeps code that the source wrote without a branch free of branches.
//
// InstCombine turns mask arithmetic into choices (selects, minima and the like), which later passes
// and the code generator may turn into branches or table look-ups. So each choice is marked by
// where it came from, and those from masks are kept from these passes and written as masks again.
#pragma once

#include <llvm/ADT/Any.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// Follows one function's choices through a pass at a time.
class MaskTracker {
 public:
  /// With `guarded`, the pass is also kept from branching on a mask.
  void before_pass(StringRef pass, const llvm::Any& unit, bool guarded);
  void after_pass(StringRef pass);

 private:
  void remember_tests(Function& function, bool combines);
  /// A choice or branch with no mark is the source's if it tests only what the source's did.
  void judge_new(bool combined);

  /// The function whose pipeline is running, and whether anything in it came from a mask.
  const Function* current_ = nullptr;
  bool has_masks_ = false;

  /// Null unless the running pass could make a choice from a mask, or drop the mark of one.
  Function* followed_ = nullptr;
  StringRef pass_;
  /// What the source's own branches and choices test, as that pass found it.
  std::vector<llvm::WeakTrackingVH> tested_;
  /// And what the masks test.
  std::vector<llvm::WeakTrackingVH> masked_;

  Function* veiled_ = nullptr;
  StringRef veiled_pass_;
};

/// While it lives, no pass can see that a loop tests two values at once, and branch on one of them.
/// After InstCombine, the source's "a & b" cannot be told from its "a && b".
class JoinedConditions {
 public:
  explicit JoinedConditions(Function& function);
  JoinedConditions(const JoinedConditions&) = delete;
  JoinedConditions& operator=(const JoinedConditions&) = delete;
  ~JoinedConditions();

 private:
  Function& function_;
};

/// Marks the choices that have no mark, in code of which nothing is known, as made from masks.
void assume_masks(Function& function);
/// Marks the choices that have no mark as the source's own. Only InstCombine makes one of a mask.
void mark_new_choices(Function& function);
bool is_from_mask(const Instruction& choice);
/// Whether a pass has made a branch of a mask, which a later one may yet turn back.
bool branches_on_mask(const Function& function);
/// Writes the choices from masks as arithmetic that the code generator cannot see through.
void restore_masks(Function& function);

}  // namespace truecost::passes
