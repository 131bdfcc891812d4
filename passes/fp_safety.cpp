#include "passes/fp_safety.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include "passes/isa.h"
#include "passes/llvm_options.h"

namespace truecost::passes {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
namespace intrinsic = llvm::Intrinsic;

/// Unknown counts as both: contraction may happen, and llvm.fmuladd may be executed unfused.
std::optional<bool> has_fma(const llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  if (triple.isAArch64()) return true;
  if (!triple.isX86()) return std::nullopt;
  return has_x86_feature(function, "+fma") || has_x86_feature(function, "+fma4");
}

bool is_fp(const llvm::Value* value) { return value->getType()->isFPOrFPVectorTy(); }

bool is_min_or_max(const llvm::Value* value) {
  const auto* call = dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && (call->getIntrinsicID() == intrinsic::minnum ||
                             call->getIntrinsicID() == intrinsic::maxnum);
}

/// LLVM folds a float function in double precision, which the library need not match.
bool folds_inexactly(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !call.getType()->getScalarType()->isFloatTy() ||
      !llvm::canConstantFoldCallTo(&call, callee)) {
    return false;
  }
  llvm::StringRef name = callee->getName();
  name.consume_front("llvm.");
  return llvm::any_of(
      std::array{"sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "erf", "__"},
      [&](const char* prefix) { return name.starts_with(prefix); });
}

class Classifier {
 public:
  Classifier(const llvm::Function& function, const llvm::TargetLibraryInfo& library)
      : function_(function), library_(library) {}

  FpContents operator()(const Instruction& instruction) {
    const auto* operation = dyn_cast<llvm::FPMathOperator>(&instruction);
    if (operation == nullptr) return {};
    const llvm::FastMathFlags flags = operation->getFastMathFlags();
    FpContents found{.arithmetic = true};
    found.flexible = flags.allowReassoc() || flags.allowReciprocal() || flags.approxFunc() ||
                     flags.noSignedZeros();
    if (flags.allowContract() && fma().value_or(true)) {
      const unsigned opcode = instruction.getOpcode();
      // A division by a power of two becomes a product.
      found.fusable_product =
          opcode == Instruction::FMul ||
          (opcode == Instruction::FDiv && isa<llvm::Constant>(instruction.getOperand(1)));
      found.fusable_sum = opcode == Instruction::FAdd || opcode == Instruction::FSub;
    }
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) add_call(*call, found);
    return found;
  }

 private:
  std::optional<bool> fma() {
    if (!asked_for_fma_) fma_ = has_fma(function_);
    asked_for_fma_ = true;
    return fma_;
  }

  void add_call(const llvm::CallBase& call, FpContents& found) {
    found.flexible |= library_.isFunctionVectorizable(call.getCalledOperand()->getName()) ||
                      call.hasFnAttr("vector-function-abi-variant");
    found.folding = folds_inexactly(call);
    const llvm::Type* lane = call.getType()->getScalarType();
    if (call.getIntrinsicID() == intrinsic::fmuladd) {
      found.folding = !fma().value_or(false) || !(lane->isFloatTy() || lane->isDoubleTy());
    } else if (call.getIntrinsicID() == intrinsic::matrix_multiply) {
      found.flexible |= call.hasAllowContract() || user_gave("matrix-allow-contract");
    } else if (call.getIntrinsicID() == intrinsic::powi) {
      found.fusable_product = call.hasAllowContract() && fma().value_or(true);
    } else if (is_min_or_max(&call)) {
      // Either zero may come back from +0 and -0, and which one depends on the operands' order.
      found.flexible |= llvm::none_of(call.args(), [](const llvm::Value* operand) {
        const auto* bound = dyn_cast<llvm::Constant>(operand);
        return bound != nullptr && !bound->isZeroValue();
      });
    }
  }

  const llvm::Function& function_;
  const llvm::TargetLibraryInfo& library_;
  bool asked_for_fma_ = false;
  std::optional<bool> fma_;
};

/// The values that stay unknown however far the function's loops are unrolled.
class RunTimeValues {
 public:
  explicit RunTimeValues(const llvm::Function& function) {
    // A constant that is stored may be loaded again, which can make more stores constant.
    for (std::size_t before = 1; before != seeded_.size();) {
      before = seeded_.size();
      unknown_.clear();
      for (const Instruction& instruction : llvm::instructions(function)) {
        if (stays_unknown(instruction)) unknown_.insert(&instruction);
      }
      for (const Instruction& instruction : llvm::instructions(function)) note_store(instruction);
    }
  }

  bool contains(const llvm::Value* value) const {
    return isa<llvm::Argument>(value) || unknown_.contains(value);
  }

 private:
  void note_store(const Instruction& instruction) {
    const auto* store = dyn_cast<llvm::StoreInst>(&instruction);
    if (store != nullptr && !contains(store->getValueOperand())) {
      seeded_.insert(llvm::getUnderlyingObject(store->getPointerOperand()));
    } else if (const auto* fill = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      seeded_.insert(llvm::getUnderlyingObject(fill->getDest()));
    }
  }

  bool stays_unknown(const Instruction& instruction) const {
    const auto unknown = [this](const llvm::Value* value) { return contains(value); };
    if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
      const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand());
      const auto* global = dyn_cast<llvm::GlobalVariable>(object);
      return !seeded_.contains(object) && !isa<llvm::PHINode, llvm::SelectInst>(object) &&
             (global == nullptr || !global->isConstant());
    }
    if (isa<llvm::PHINode>(instruction)) return llvm::all_of(instruction.operands(), unknown);
    if (isa<llvm::SelectInst>(instruction)) {
      return unknown(instruction.getOperand(1)) && unknown(instruction.getOperand(2));
    }
    return llvm::any_of(instruction.operands(), unknown);
  }

  llvm::SmallPtrSet<const llvm::Value*, 32> unknown_;
  /// Objects into which the function may store a constant.
  llvm::SmallPtrSet<const llvm::Value*, 8> seeded_;
};

bool carries_fp(const llvm::Loop& loop) {
  return llvm::any_of(loop.getHeader()->phis(), [](const auto& phi) { return is_fp(&phi); });
}

/// A request to vectorize lets LLVM reorder sums, in an order that follows from the costs.
bool user_allows_reordering(const llvm::Loop& loop) {
  return llvm::getBooleanLoopAttribute(&loop, "llvm.loop.vectorize.enable") ||
         llvm::getIntLoopAttribute(&loop, "llvm.loop.vectorize.width") > 1 ||
         user_gave("force-vector-width");
}

bool is_strict_arithmetic(const Instruction& instruction) {
  return isa<llvm::FPMathOperator>(instruction) && !isa<llvm::PHINode>(instruction) &&
         !instruction.hasAllowReassoc();
}

}  // namespace

bool has_x86_feature(const llvm::Function& function, llvm::StringRef feature) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  if (llvm::is_contained(llvm::split(features, ','), feature)) return true;
  // flang names the CPU and leaves its features implied.
  const auto subtarget = subtarget_of(function);
  return subtarget && subtarget->checkFeatures(feature);
}

bool FpHazards::forbid(const Knob& knob, bool fp_as_flags_allow) const {
  if (strict && knob.changes_strict_fp) return true;
  if (fp_as_flags_allow || knob.keeps_operations) return false;
  const bool exposes_constants = knob.transform != "slp" && knob.transform != "vector-combine";
  return flexible || (folding && exposes_constants);
}

FpContents& FpContents::operator|=(const FpContents& other) {
  flexible |= other.flexible;
  folding |= other.folding;
  fusable_product |= other.fusable_product;
  fusable_sum |= other.fusable_sum;
  arithmetic |= other.arithmetic;
  return *this;
}

FpHazards FpContents::hazards() const {
  return {.flexible = flexible || (fusable_product && fusable_sum),
          .folding = folding,
          .strict = arithmetic};
}

FpContents fp_contents(const llvm::Function& function, const llvm::LoopInfo& loops,
                       const llvm::TargetLibraryInfo& library) {
  Classifier classify(function, library);
  FpContents all;
  for (const Instruction& instruction : llvm::instructions(function)) all |= classify(instruction);
  // Sums are still in memory here, so any loop may turn out to carry one.
  all.flexible |= all.arithmetic && llvm::any_of(loops.getLoopsInPreorder(), [](const auto* loop) {
                    return user_allows_reordering(*loop);
                  });
  return all;
}

FpSafety::FpSafety(const llvm::Function& function, const llvm::LoopInfo& loops,
                   const llvm::TargetLibraryInfo& library) {
  Classifier classify(function, library);
  std::optional<RunTimeValues> run_time;
  for (const Instruction& instruction : llvm::instructions(function)) {
    FpContents found = classify(instruction);
    if (found.folding) {
      if (!run_time) run_time.emplace(function);
      found.folding = !run_time->contains(&instruction);
    }
    const llvm::BasicBlock* block = instruction.getParent();
    if (found.fusable_product && loops.getLoopFor(block) == nullptr) {
      fuses_across_loops_ |= llvm::any_of(instruction.users(), [&](const llvm::User* user) {
        const llvm::BasicBlock* there = llvm::cast<Instruction>(user)->getParent();
        return there != block && loops.getLoopFor(there) == nullptr;
      });
    }
    blocks_[block] |= found;
  }
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    blocks_[loop->getHeader()].flexible |= carries_fp(*loop) && user_allows_reordering(*loop);
  }
  for (const auto& [block, contents] : blocks_) {
    whole_ |= contents;
    if (contents.folding) before_folding_.insert(block);
  }
  for (std::size_t next = 0; next < before_folding_.size(); ++next) {
    before_folding_.insert_range(llvm::predecessors(before_folding_[next]));
  }
}

FpHazards FpSafety::of_loop(const llvm::Loop& loop) const {
  // What becomes of a loop decides what LLVM does with the loops around it.
  FpContents nest;
  for (const llvm::BasicBlock* block : loop.getOutermostLoop()->blocks()) {
    nest |= blocks_.lookup(block);
  }
  const bool fuses = whole_.fusable_product && whole_.fusable_sum &&
                     (nest.fusable_product || nest.fusable_sum || fuses_across_loops_);
  const bool strict_sum = llvm::any_of(loop.getLoopsInPreorder(),
                                       [](const auto* inner) { return carries_fp(*inner); }) &&
                          llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
                            return llvm::any_of(*block, is_strict_arithmetic);
                          });
  return {.flexible = nest.flexible || fuses,
          .folding = before_folding_.contains(loop.getHeader()),
          .strict = strict_sum};
}

}  // namespace truecost::passes
