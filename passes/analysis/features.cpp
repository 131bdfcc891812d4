#include "passes/analysis/features.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

#include "passes/analysis/loops.h"
#include "passes/compat/renamed.h"

namespace truecost::passes {
namespace {

using enum Feature;
using CostTables = llvm::TargetTransformInfo;

// No feature needs more, and sums then fit an int.
constexpr int kLargestFeature = 1 << 20;

int capped(std::integral auto count) {
  if (std::cmp_less(count, 0)) return 0;
  return std::cmp_less(count, kLargestFeature) ? static_cast<int>(count) : kLargestFeature;
}

int cost_or(llvm::InstructionCost cost, int otherwise) {
  return cost.isValid() ? capped(value_of(cost)) : otherwise;
}

bool is_loaded(const Value* value) {
  while (const auto* cast = dyn_cast<llvm::CastInst>(value)) value = cast->getOperand(0);
  return isa<llvm::LoadInst>(value);
}

void add_access(const Instruction& access, Features& features) {
  const bool loads = isa<llvm::LoadInst>(access);
  ++features[loads ? kLoads : kStores];
  Type* type = accessed_type(access)->getScalarType();
  const int bits = capped(access.getDataLayout().getTypeStoreSizeInBits(type).getKnownMinValue());
  if (features[kNarrowestBits] == 0 || bits < features[kNarrowestBits])
    features[kNarrowestBits] = bits;
  features[kWidestBits] = std::max(features[kWidestBits], bits);
  const auto* address =
      dyn_cast<llvm::GetElementPtrInst>(llvm::getLoadStorePointerOperand(&access));
  if (address == nullptr || address->hasAllConstantIndices()) return;
  if (loads && llvm::any_of(address->indices(), is_loaded)) ++features[kIndirectLoads];
  const Value* object = llvm::getUnderlyingObject(address);
  const auto* table = dyn_cast<llvm::GlobalVariable>(object);
  if (isa<llvm::AllocaInst>(object) || (table != nullptr && table->isConstant()))
    ++features[kTableAccesses];
}

void add_block(const BasicBlock& block, const CostTables& tables, Features& features) {
  for (const Instruction& each : block) {
    if (each.isLifetimeStartOrEnd()) continue;
    ++features[kSize];
    features[kScalarCost] =
        capped(features[kScalarCost] +
               cost_or(tables.getInstructionCost(&each, CostTables::TCK_RecipThroughput), 1));
    if (isa<llvm::LoadInst, llvm::StoreInst>(each)) add_access(each, features);
    const bool computes = each.isBinaryOp() || isa<llvm::IntrinsicInst>(each);
    features[kSelects] += int{isa<llvm::SelectInst, llvm::MinMaxIntrinsic>(each)};
    features[kCalls] += int{isa<llvm::CallBase>(each) && !isa<llvm::IntrinsicInst>(each)};
    features[kProducts] += int{each.isIntDivRem() || each.getOpcode() == Instruction::Mul};
    features[kRealOperations] += int{computes && each.getType()->isFPOrFPVectorTy()};
    features[kVectorOperations] += int{each.getType()->isVectorTy()};
  }
  features[kBranches] += std::max(0, static_cast<int>(llvm::succ_size(&block)) - 1);
}

int vector_register_bits(const CostTables& tables) {
  return capped(tables.getRegisterBitWidth(CostTables::RGK_FixedWidthVector).getFixedValue());
}

/// A rough form of the vectorizer's own sum, which it keeps to itself.
llvm::InstructionCost widened_cost(const Instruction& each, unsigned lanes,
                                   const CostTables& tables) {
  constexpr auto kKind = CostTables::TCK_RecipThroughput;
  const auto widened = [lanes](Type* type) -> Type* {
    return llvm::VectorType::isValidElementType(type) ? llvm::FixedVectorType::get(type, lanes)
                                                      : nullptr;
  };
  const llvm::InstructionCost scalar = tables.getInstructionCost(&each, kKind);
  if (Type* result = widened(each.getType())) {
    if (each.isBinaryOp()) return tables.getArithmeticInstrCost(each.getOpcode(), result, kKind);
    if (Type* from = each.isCast() ? widened(each.getOperand(0)->getType()) : nullptr)
      return tables.getCastInstrCost(each.getOpcode(), result, from,
                                     CostTables::CastContextHint::None, kKind);
  }
  return isa<llvm::CallBase>(each) && !isa<llvm::IntrinsicInst>(each) ? scalar * lanes : scalar;
}

/// Where its last test compares a counter that starts at a constant with a constant.
int constant_trips(const Loop& loop) {
  const llvm::ICmpInst* test = loop.getLatchCmpInst();
  const auto* end = test == nullptr ? nullptr : dyn_cast<llvm::ConstantInt>(test->getOperand(1));
  const auto* step = end == nullptr ? nullptr : dyn_cast<llvm::BinaryOperator>(test->getOperand(0));
  if (step == nullptr || step->getOpcode() != Instruction::Add ||
      loop.getLoopPredecessor() == nullptr)
    return 0;
  const auto* counter = dyn_cast<llvm::PHINode>(step->getOperand(0));
  const auto* stride = dyn_cast<llvm::ConstantInt>(step->getOperand(1));
  if (counter == nullptr || counter->getParent() != loop.getHeader() || stride == nullptr ||
      stride->isZero())
    return 0;
  const auto* start =
      dyn_cast<llvm::ConstantInt>(counter->getIncomingValueForBlock(loop.getLoopPredecessor()));
  if (start == nullptr) return 0;
  return capped(static_cast<std::int64_t>((end->getValue() - start->getValue())
                                              .sdiv(stride->getValue())
                                              .getLimitedValue(kLargestFeature)));
}

/// The inliner has no loops at hand. It gives up in a large function.
bool is_on_cycle(const BasicBlock& block) {
  constexpr std::size_t kMostBlocks = 100;
  llvm::SmallSetVector<const BasicBlock*, 16> reached;
  reached.insert(&block);
  for (std::size_t next = 0; next < std::min(reached.size(), kMostBlocks); ++next) {
    for (const BasicBlock* successor : llvm::successors(reached[next])) {
      if (successor == &block) return true;
      reached.insert(successor);
    }
  }
  return false;
}

}  // namespace

std::uint64_t bytes_of_locals(const Function& function) {
  std::uint64_t bytes = 0;
  for (const Instruction& instruction : function.getEntryBlock()) {
    const auto* local = dyn_cast<llvm::AllocaInst>(&instruction);
    if (local == nullptr) continue;
    bytes += local->getAllocationSize(function.getDataLayout())
                 .value_or(llvm::TypeSize::getZero())
                 .getKnownMinValue();
  }
  return bytes;
}

Features features_of(const Function& function, const CostTables& tables) {
  Features features;
  for (const BasicBlock& block : function) add_block(block, tables, features);
  llvm::SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  features[kLoops] = capped(std::ssize(back_edges));
  features[kVectorBits] = vector_register_bits(tables);
  features[kLocalBytes] = capped(static_cast<std::int64_t>(bytes_of_locals(function)));
  return features;
}

Features features_of(const Loop& loop, const CostTables& tables) {
  Features features;
  for (const BasicBlock* block : loop.blocks()) {
    add_block(*block, tables, features);
    features[kExits] += int{loop.isLoopExiting(block)};
  }
  features[kLoops] = capped(std::ssize(loop.getSubLoops()));
  features[kDepth] = capped(loop.getLoopDepth());
  features[kCarried] = capped(llvm::range_size(loop.getHeader()->phis()));
  features[kTrips] = constant_trips(loop);
  features[kUnrolledSize] = capped(std::int64_t{features[kTrips]} * features[kSize]);
  features[kVectorBits] = vector_register_bits(tables);
  const int lanes = features[kVectorBits] / std::max(features[kWidestBits], 8);
  if (lanes < 2 || !loop.isInnermost()) return features;
  std::int64_t cost = 0;
  for (const Instruction* each : instructions_in(loop))
    cost += cost_or(widened_cost(*each, lanes, tables), lanes);
  features[kVectorCost] = capped(100 * cost / lanes / std::max(features[kScalarCost], 1));
  return features;
}

Features features_of(const llvm::SelectInst& select, Features around) {
  const auto* test = dyn_cast<llvm::CmpInst>(select.getCondition());
  if (test == nullptr) return around;
  around[kEqualityTests] = int{test->isEquality()};
  around[kRealTests] = int{test->isFPPredicate()};
  around[kLoadedTests] = int{llvm::any_of(test->operand_values(), is_loaded)};
  return around;
}

Features features_of(const llvm::CallBase& call, Features callee) {
  for (const Value* argument : call.args()) {
    callee[kConstantArguments] += int{isa<llvm::Constant>(argument)};
    callee[kLocalArguments] += int{isa<llvm::AllocaInst>(argument->stripInBoundsConstantOffsets())};
  }
  constexpr int kMany = 16;
  while (callee[kCallers] < kMany && call.getCalledOperand()->hasNUsesOrMore(callee[kCallers] + 1))
    ++callee[kCallers];
  callee[kDepth] = int{is_on_cycle(*call.getParent())};
  return callee;
}

}  // namespace truecost::passes
