// Keeps code that the source wrote without a branch free of branches.
//
// InstCombine turns mask arithmetic into choices (selects, minima and the like), which later passes
// and the code generator may turn into branches or table look-ups. So each choice is marked by
// where it came from, and those from masks are kept from these passes and written as masks again.
#pragma once

#include <llvm/ADT/Any.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace truecost::passes {

/// Follows one function's choices through a pass at a time.
class MaskTracker {
 public:
  /// With `guarded`, the pass is also kept from branching on a mask.
  void before_pass(llvm::StringRef pass, const llvm::Any& unit, bool guarded);
  void after_pass(llvm::StringRef pass);

 private:
  using Handles = std::vector<llvm::WeakTrackingVH>;

  void veil_for(llvm::StringRef pass, const llvm::Any& unit);
  void remember(llvm::Function& function, bool combines);
  /// Passes drop marks from what they move or merge.
  void mark_masks_again();
  void judge_combined();

  /// The function whose pipeline is running, and whether it holds a choice from a mask.
  const llvm::Function* current_ = nullptr;
  bool has_masks_ = false;

  /// Null unless the running pass is being followed.
  llvm::Function* followed_ = nullptr;
  llvm::StringRef pass_;
  /// As that pass found them: the choices from masks, what they test, and what the source's own
  /// branches and choices test.
  Handles masks_;
  Handles tested_by_masks_;
  Handles tested_by_source_;

  llvm::Function* veiled_ = nullptr;
  llvm::StringRef veiled_pass_;
};

/// Marks the choices that have no mark, in code of which nothing is known, as made from masks.
void assume_masks(llvm::Function& function);
/// Marks the choices that have no mark as the source's own. Only InstCombine makes one of a mask.
void mark_new_choices(llvm::Function& function);
bool is_from_mask(const llvm::Instruction& choice);
/// Writes the choices from masks as arithmetic that the code generator cannot see through.
void restore_masks(llvm::Function& function);

}  // namespace truecost::passes
