#include "passes/analysis/subjects.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "passes/analysis/loops.h"

namespace truecost::passes {
namespace {

using Subjects = std::set<Subject>;

constexpr unsigned kFewestTableCases = 3;
// LLVM copies the jump of a smaller switch by itself.
constexpr unsigned kFewestDispatchCases = 16;
constexpr std::size_t kLongBlock = 24;
constexpr std::size_t kShortTest = 6;
constexpr std::size_t kBranchyFunction = 6;
// Of the 16 that x86 has, the rest go to temporaries.
constexpr std::size_t kFreeRegisters = 12;
// A branch or call outside any loop costs more than its block's instructions.
constexpr double kReachOfBlock = 3;

bool ends_in_condition(const BasicBlock& block) {
  const auto* branch = dyn_cast<llvm::BranchInst>(block.getTerminator());
  return branch != nullptr && branch->isConditional();
}

void add_branch(const llvm::BranchInst& branch, Subjects& found) {
  using namespace llvm::PatternMatch;
  if (!branch.isConditional()) return;
  if (match(branch.getCondition(), m_LogicalOp())) {
    found.insert({Subject::kJoinedCondition, Subject::kChainedCondition});
  }
  for (const unsigned side : {0U, 1U}) {
    const BasicBlock* next = branch.getSuccessor(side);
    if (next != branch.getParent() && next->size() <= kShortTest && ends_in_condition(*next) &&
        llvm::is_contained(llvm::successors(next), branch.getSuccessor(1 - side)) &&
        llvm::none_of(*next, std::mem_fn(&Instruction::mayReadOrWriteMemory))) {
      found.insert(Subject::kChainedCondition);
    }
  }
}

void add_call(const llvm::CallBase& call, Subjects& found) {
  const bool is_scalar = !call.getType()->isVectorTy();
  const llvm::Intrinsic::ID intrinsic = call.getIntrinsicID();
  if (is_scalar && isa<llvm::MinMaxIntrinsic>(call)) found.insert(Subject::kChoice);
  if (intrinsic == llvm::Intrinsic::masked_gather) found.insert(Subject::kGather);
  if ((intrinsic == llvm::Intrinsic::fshl || intrinsic == llvm::Intrinsic::fshr) && is_scalar &&
      call.getArgOperand(0) != call.getArgOperand(1))
    found.insert(Subject::kDoubleShift);
}

void add_arithmetic(const Instruction& operation, Subjects& found) {
  constexpr std::uint64_t kLargestShiftedFactor = 100;
  const Type* type = operation.getType();
  const auto* constant = dyn_cast<llvm::ConstantInt>(operation.getOperand(1));
  if (!type->isIntegerTy()) return;
  if (operation.isIntDivRem() && type->isIntegerTy(64) && constant == nullptr)
    found.insert(Subject::kWideDivision);
  if (operation.isShift() && type->isIntegerTy(128)) found.insert(Subject::kDoubleShift);
  if (operation.getOpcode() == Instruction::Mul && constant != nullptr &&
      constant->getValue().abs().ult(kLargestShiftedFactor))
    found.insert(Subject::kConstantProduct);
}

void add_block(const BasicBlock& block, bool in_loop, Subjects& found) {
  if (block.size() >= kLongBlock) found.insert(Subject::kLongBlock);
  for (const Instruction& instruction : block) {
    if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction)) add_branch(*branch, found);
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) add_call(*call, found);
    if (instruction.isBinaryOp()) add_arithmetic(instruction, found);
    if (isa<llvm::SelectInst>(instruction) && !instruction.getType()->isVectorTy() &&
        !instruction.getType()->isIntegerTy(1))
      found.insert(Subject::kChoice);
  }
  if (const auto* choice = dyn_cast<llvm::SwitchInst>(block.getTerminator())) {
    if (choice->getNumCases() >= kFewestTableCases) found.insert(Subject::kSwitch);
    if (in_loop && choice->getNumCases() > kFewestDispatchCases) found.insert(Subject::kDispatch);
  }
}

void add_loop(const Loop& loop, Subjects& found) {
  llvm::SmallPtrSet<const Value*, 32> kept;
  for (const Instruction* instruction : instructions_in(loop)) {
    const bool is_phi = isa<llvm::PHINode>(instruction);
    if (is_phi && instruction->getParent() == loop.getHeader()) kept.insert(instruction);
    if (is_phi) continue;
    for (const Value* operand : instruction->operand_values()) {
      const bool needs_register = isa<Instruction, llvm::Argument, llvm::GlobalVariable,
                                      llvm::ConstantFP, llvm::ConstantDataVector>(operand);
      if (needs_register && loop.isLoopInvariant(operand)) kept.insert(operand);
    }
    if (isa<llvm::GetElementPtrInst>(instruction) && !loop.hasLoopInvariantOperands(instruction))
      found.insert(Subject::kIndexedLoop);
  }
  if (kept.size() > kFreeRegisters) found.insert(Subject::kCrowdedLoop);
  if (loop.getNumBlocks() > 2) found.insert({Subject::kBranchyLoop, Subject::kBranches});
}

}  // namespace

std::map<Subject, double> weigh_subjects(const Function& function, const LoopWeights& weights) {
  // A loop's blocks count together, without those of the loops inside it.
  llvm::MapVector<const void*, std::pair<Subjects, double>> areas;
  for (const BasicBlock& block : function) {
    const Loop* loop = weights.loops().getLoopFor(&block);
    auto& [found, share] = areas[loop == nullptr ? static_cast<const void*>(&block) : loop];
    share += weights.share(block) * (loop == nullptr ? kReachOfBlock : 1);
    add_block(block, loop != nullptr, found);
    if (loop != nullptr && loop->getHeader() == &block) add_loop(*loop, found);
    if (loop == nullptr && function.size() >= kBranchyFunction && llvm::succ_size(&block) > 1)
      found.insert(Subject::kBranches);
  }
  std::map<Subject, double> shares;
  // Registers are saved for it on entry.
  if (llvm::any_of(llvm::make_pointer_range(llvm::drop_begin(function)), calls_something)) {
    shares[Subject::kConditionalCall] =
        std::min(1.0, kReachOfBlock * weights.share(function.getEntryBlock()));
  }
  for (const auto& [area, contents] : areas) {
    for (const Subject subject : contents.first)
      shares[subject] = std::min(1.0, shares[subject] + contents.second);
  }
  return shares;
}

}  // namespace truecost::passes
