#include "passes/safety/masks.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes/compat/instrumentation.h"
#include "passes/plugin_options.h"

namespace truecost::passes {
namespace {

using Values = llvm::SmallPtrSet<const Value*, 32>;

constexpr StringLiteral kFromSource = "truecost.choice";
constexpr StringLiteral kFromMask = "truecost.mask";
constexpr StringLiteral kVeil = "truecost.veil";
constexpr StringLiteral kJoinedVeil = "truecost.veil.joined";
constexpr int kDeepestTest = 6;

bool is_choice(const Instruction& instruction) {
  // A select of truth values is "and" or "or".
  if (isa<llvm::SelectInst>(instruction)) return !instruction.getType()->isIntOrIntVectorTy(1);
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr &&
         (isa<llvm::MinMaxIntrinsic, llvm::SaturatingInst, llvm::CmpIntrinsic>(call) ||
          call->getIntrinsicID() == llvm::Intrinsic::abs);
}

bool is_marked(const Instruction& choice) {
  return choice.hasMetadata(kFromMask) || choice.hasMetadata(kFromSource);
}

void mark(Instruction& choice, bool from_mask) {
  choice.setMetadata(from_mask ? kFromSource : kFromMask, nullptr);
  choice.setMetadata(from_mask ? kFromMask : kFromSource,
                     llvm::MDNode::get(choice.getContext(), {}));
}

/// The values that decide which way a choice or branch goes.
llvm::SmallVector<Value*, 2> deciders(const Instruction& instruction) {
  if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
    return {call->arg_begin(), call->arg_end()};
  }
  return {instruction.getOperand(0)};
}

bool is_branch(const Instruction& instruction) {
  return isa<llvm::BranchInst, llvm::SwitchInst>(instruction) && instruction.getNumSuccessors() > 1;
}

bool decides(const Instruction& instruction) {
  return is_choice(instruction) || is_branch(instruction);
}

bool is_logic(const Instruction& instruction) {
  return instruction.getType()->isIntOrIntVectorTy(1) &&
         isa<llvm::BinaryOperator, llvm::SelectInst, llvm::FreezeInst, llvm::ExtractElementInst>(
             instruction);
}

/// Whether to test the result is to test its operands as a whole, and not some of their bits.
bool passes_test_on(const Instruction& instruction) {
  if (isa<llvm::TruncInst>(instruction)) return !instruction.getType()->isIntOrIntVectorTy(1);
  return is_logic(instruction) ||
         isa<llvm::CmpInst, llvm::CastInst, llvm::FreezeInst>(instruction) ||
         (llvm::is_contained({Instruction::Add, Instruction::Sub}, instruction.getOpcode()) &&
          llvm::any_of(instruction.operands(), llvm::IsaPred<llvm::Constant>));
}

void add_conditions(const Value* value, Values& tested) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!tested.insert(value).second || instruction == nullptr || !is_logic(*instruction)) return;
  for (const Value* operand : instruction->operand_values()) add_conditions(operand, tested);
}

/// For masks it goes `through_phis`, since jump threading gives each value of a phi its own branch.
void add_tested(const Value* value, Values& tested, int depth = kDeepestTest,
                bool through_phis = false) {
  if (isa<llvm::Constant>(value) || !tested.insert(value).second || depth == 0) return;
  const auto* step = dyn_cast<Instruction>(value);
  if (step == nullptr || !(isa<llvm::PHINode>(step) ? through_phis : passes_test_on(*step))) return;
  for (const Value* operand : step->operand_values())
    add_tested(operand, tested, depth - 1, through_phis);
}

/// InstCombine rebuilds the source's choices, but of a branch it can only use the condition. So a
/// check that a key is not zero says nothing for a mask that is made of the key.
void add_combinable(const Instruction& decision, Values& tested) {
  for (const Value* value : deciders(decision)) {
    if (is_branch(decision)) {
      add_conditions(value, tested);
    } else {
      add_tested(value, tested);
    }
  }
}

bool is_the_sources(const Instruction& instruction) { return instruction.hasMetadata(kFromSource); }

bool follows_from(const Value* value, const Values& tested, int depth = kDeepestTest) {
  if (isa<llvm::Constant>(value) || tested.contains(value)) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction != nullptr && depth > 0 &&
         (passes_test_on(*instruction) || is_choice(*instruction)) &&
         llvm::all_of(instruction->operand_values(), [&](const Value* operand) {
           return follows_from(operand, tested, depth - 1);
         });
}

/// InstCombine folds one select into another by joining their conditions.
bool has_joined_condition(const Instruction& choice) {
  const auto* select = dyn_cast<llvm::SelectInst>(&choice);
  return select != nullptr && isa<llvm::BinaryOperator, llvm::SelectInst>(select->getCondition());
}

/// A frozen condition is neither invariant nor a known one, as those passes need it to be.
void freeze_condition(Instruction& decision, StringRef kind) {
  auto* frozen = new llvm::FreezeInst(decision.getOperand(0), "", decision.getIterator());
  frozen->setMetadata(kind, llvm::MDNode::get(decision.getContext(), {}));
  decision.setOperand(0, frozen);
}

void veil(BasicBlock& block) {
  for (Instruction& instruction : block) {
    if (!isa<llvm::SelectInst>(instruction) || !is_choice(instruction) ||
        is_the_sources(instruction))
      continue;
    freeze_condition(instruction, kVeil);
    // It may have taken over the weights of a choice that it was folded with.
    instruction.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
  }
}

void unveil(Function& function, StringRef kind) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!isa<llvm::FreezeInst>(instruction) || !instruction.hasMetadata(kind)) continue;
    instruction.replaceAllUsesWith(instruction.getOperand(0));
    instruction.eraseFromParent();
  }
}

}  // namespace

JoinedConditions::JoinedConditions(Function& function) : function_(function) {
  if (option::unguarded) return;
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (Instruction& instruction : llvm::instructions(function)) {
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (loop == nullptr || !decides(instruction) || isa<llvm::CallBase>(instruction) ||
        loop->isLoopInvariant(instruction.getOperand(0)))
      continue;
    const auto* condition = dyn_cast<Instruction>(instruction.getOperand(0));
    if (condition != nullptr && is_logic(*condition)) freeze_condition(instruction, kJoinedVeil);
  }
}

JoinedConditions::~JoinedConditions() { unveil(function_, kJoinedVeil); }

bool is_from_mask(const Instruction& choice) { return choice.hasMetadata(kFromMask); }

void assume_masks(Function& function) {
  for (Instruction& instruction : llvm::instructions(function)) {
    if (is_choice(instruction) && !is_marked(instruction)) mark(instruction, /*from_mask=*/true);
  }
}

bool branches_on_mask(const Function& function) {
  return llvm::any_of(function, [](const BasicBlock& block) {
    return is_branch(*block.getTerminator()) && is_from_mask(*block.getTerminator());
  });
}

void mark_new_choices(Function& function) {
  for (Instruction& instruction : llvm::instructions(function)) {
    if (decides(instruction) && !is_marked(instruction)) mark(instruction, /*from_mask=*/false);
  }
}

void MaskTracker::remember_tests(Function& function, bool combines) {
  Values tested;
  Values masked;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (!decides(instruction)) continue;
    if (is_from_mask(instruction)) {
      for (const Value* value : deciders(instruction))
        add_tested(value, masked, kDeepestTest, /*through_phis=*/true);
      continue;
    }
    if (!is_the_sources(instruction)) mark(instruction, /*from_mask=*/false);
    // Other passes keep a condition, from which the rest can be found if it is needed.
    if (combines) {
      add_combinable(instruction, tested);
    } else {
      insert_all(tested, deciders(instruction));
    }
  }
  for (const Value* value : tested) tested_.emplace_back(const_cast<Value*>(value));
  for (const Value* value : masked) masked_.emplace_back(const_cast<Value*>(value));
}

void MaskTracker::before_pass(StringRef pass, const llvm::Any& unit, bool guarded) {
  auto* function = unwrap<Function>(unit);
  if (function != nullptr && followed_ == nullptr) {
    // Between two pipelines, the inliner may have brought some.
    if (function != std::exchange(current_, function) || only_runs_others(pass)) {
      has_masks_ = llvm::any_of(llvm::instructions(*function), [](const Instruction& each) {
        return decides(each) && is_from_mask(each);
      });
    }
    if (!only_runs_others(pass) && (has_masks_ || pass == llvm_pass::kCombiner)) {
      remember_tests(*function, pass == llvm_pass::kCombiner);
      followed_ = function;
      pass_ = pass;
    }
  }
  if (!guarded || !has_masks_ || !llvm::is_contained(llvm_pass::kBranching, pass)) return;
  veiled_ = function_of(unit);
  veiled_pass_ = pass;
  if (const auto* loop = unwrap<Loop>(unit)) {
    for (BasicBlock* block : loop->blocks()) veil(*block);
  } else {
    for (BasicBlock& block : *veiled_) veil(block);
  }
}

void MaskTracker::judge_new(bool combined) {
  const auto is_new = [&](const Instruction& each) {
    return decides(each) && !is_from_mask(each) &&
           (!is_the_sources(each) || (combined && has_joined_condition(each)));
  };
  if (llvm::none_of(llvm::instructions(*followed_), is_new)) return;
  Values conditions(tested_.begin(), tested_.end());
  for (const Instruction& each : llvm::instructions(*followed_)) {
    if (decides(each) && is_the_sources(each) && !is_new(each)) add_combinable(each, conditions);
  }
  Values tested;
  for (const Value* value : conditions) {
    if (value != nullptr) add_tested(value, tested, combined ? 0 : kDeepestTest);
  }
  const Values masked(masked_.begin(), masked_.end());
  const auto is_tested = [&](const Value* value) { return follows_from(value, tested); };
  const auto tests_masked = [&](const Instruction& decision) {
    Values own;
    if (!is_tested(decision.getOperand(0))) add_tested(decision.getOperand(0), own);
    add_conditions(decision.getOperand(0), own);
    return llvm::any_of(own, [&](const Value* value) {
      return masked.contains(value) && !conditions.contains(value);
    });
  };
  for (Instruction& each : llvm::instructions(*followed_)) {
    if (!is_new(each)) continue;
    // Passes make many branches of their own, so one is in doubt only where it tests what a mask
    // did.
    mark(each,
         tests_masked(each) || (!is_branch(each) && !llvm::all_of(deciders(each), is_tested)));
    has_masks_ |= is_from_mask(each);
  }
}

void MaskTracker::after_pass(StringRef pass) {
  if (veiled_ != nullptr && pass == veiled_pass_) unveil(*std::exchange(veiled_, nullptr), kVeil);
  if (followed_ == nullptr || pass != pass_) return;
  judge_new(pass == llvm_pass::kCombiner);
  followed_ = nullptr;
  tested_.clear();
  masked_.clear();
}

}  // namespace truecost::passes
