#include "passes/safety/real_range.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace truecost::passes {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kDeepestExpression = 7;
constexpr int kFarthestBranch = 3;

struct Range {
  double low = -kInfinity;
  double high = kInfinity;

  bool is_bounded() const { return std::isfinite(low) && std::isfinite(high); }
};

constexpr Range kEmpty{kInfinity, -kInfinity};

/// What the conditions on the way to a value say of others.
using Facts = llvm::SmallVector<std::pair<const Value*, Range>, 4>;

Range either(Range one, Range other) {
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

Range negated(Range range) { return {-range.high, -range.low}; }

Range sum(Range one, Range other) { return {one.low + other.low, one.high + other.high}; }

Range product(Range one, Range other) {
  if (!one.is_bounded() || !other.is_bounded()) return {};
  const auto [low, high] = std::minmax(
      {one.low * other.low, one.low * other.high, one.high * other.low, one.high * other.high});
  return {low, high};
}

std::optional<double> constant_of(const Value* value) {
  const llvm::APFloat* number = nullptr;
  if (!llvm::PatternMatch::match(value, llvm::PatternMatch::m_APFloat(number)) || number->isNaN()) {
    return std::nullopt;
  }
  llvm::APFloat wide = *number;
  bool inexact = false;
  wide.convert(llvm::APFloat::IEEEdouble(), llvm::RoundingMode::NearestTiesToEven, &inexact);
  return wide.convertToDouble();
}

Facts given(Facts facts, const Value* condition, bool holds) {
  const auto* test = dyn_cast<llvm::FCmpInst>(condition);
  const std::optional<double> bound =
      test == nullptr ? std::nullopt : constant_of(test->getOperand(1));
  if (!bound) return facts;
  const unsigned relations = holds ? test->getPredicate() : test->getInversePredicate();
  Range range;
  if ((relations & llvm::CmpInst::FCMP_OLT) == 0) range.low = *bound;
  if ((relations & llvm::CmpInst::FCMP_OGT) == 0) range.high = *bound;
  facts.emplace_back(test->getOperand(0), range);
  return facts;
}

Facts on_edge(const BasicBlock* from, const BasicBlock* to) {
  Facts facts;
  for (int step = 0; step < kFarthestBranch && from != nullptr; ++step) {
    const auto* branch = dyn_cast<llvm::BranchInst>(from->getTerminator());
    if (branch != nullptr && branch->isConditional() &&
        branch->getSuccessor(0) != branch->getSuccessor(1)) {
      facts = given(std::move(facts), branch->getCondition(), branch->getSuccessor(0) == to);
    }
    to = std::exchange(from, from->getSinglePredecessor());
  }
  return facts;
}

Range range_of(const Value* value, const Facts& facts, int depth);

Range before_rounding(const Instruction& instruction, const Facts& facts, int depth) {
  const auto operand = [&](unsigned index) {
    return range_of(instruction.getOperand(index), facts, depth);
  };
  switch (instruction.getOpcode()) {
    case Instruction::FAdd:
      return sum(operand(0), operand(1));
    case Instruction::FSub:
      return sum(operand(0), negated(operand(1)));
    case Instruction::FMul:
      return product(operand(0), operand(1));
    case Instruction::FDiv: {
      const std::optional<double> divisor = constant_of(instruction.getOperand(1));
      return divisor ? product(operand(0), {1 / *divisor, 1 / *divisor}) : Range();
    }
    case Instruction::FNeg:
      return negated(operand(0));
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return operand(0);
    case Instruction::SIToFP:
    case Instruction::UIToFP: {
      const bool has_sign = instruction.getOpcode() == Instruction::SIToFP;
      const llvm::ConstantRange whole = llvm::ConstantRange::fromKnownBits(
          llvm::computeKnownBits(instruction.getOperand(0), instruction.getDataLayout()), has_sign);
      return {(has_sign ? whole.getSignedMin() : whole.getUnsignedMin()).roundToDouble(has_sign),
              (has_sign ? whole.getSignedMax() : whole.getUnsignedMax()).roundToDouble(has_sign)};
    }
    default:
      break;
  }
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  switch (call == nullptr ? llvm::Intrinsic::not_intrinsic : call->getIntrinsicID()) {
    case llvm::Intrinsic::fma:
    case llvm::Intrinsic::fmuladd:
      return sum(product(operand(0), operand(1)), operand(2));
    case llvm::Intrinsic::floor:
    case llvm::Intrinsic::ceil:
    case llvm::Intrinsic::rint:
    case llvm::Intrinsic::round:
      return {std::floor(operand(0).low), std::ceil(operand(0).high)};
    default:
      return {};
  }
}

Range computed_range(const Instruction& instruction, const Facts& facts, int depth) {
  if (const auto* select = dyn_cast<llvm::SelectInst>(&instruction)) {
    const Value* condition = select->getCondition();
    return either(range_of(select->getTrueValue(), given(facts, condition, true), depth),
                  range_of(select->getFalseValue(), given(facts, condition, false), depth));
  }
  if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
    // What is known of this iteration's values says nothing of the last one's.
    Range all = kEmpty;
    for (const llvm::Use& incoming : phi->incoming_values()) {
      all = either(
          all,
          range_of(incoming, on_edge(phi->getIncomingBlock(incoming), phi->getParent()), depth));
      if (all.low == -kInfinity && all.high == kInfinity) break;
    }
    return all;
  }
  if (isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(
          instruction)) {
    // What is known of one lane says nothing of the others.
    Range all = kEmpty;
    for (const Value* operand : instruction.operand_values()) {
      if (operand->getType()->isFPOrFPVectorTy()) all = either(all, range_of(operand, {}, depth));
    }
    return all;
  }
  const Range exact = before_rounding(instruction, facts, depth);
  const double error =
      std::ldexp(1.0, 2 - std::min(instruction.getType()->getFPMantissaWidth(), 52));
  return {exact.low - (std::abs(exact.low) * error), exact.high + (std::abs(exact.high) * error)};
}

Range range_of(const Value* value, const Facts& facts, int depth) {
  if (const std::optional<double> number = constant_of(value)) return {*number, *number};
  if (isa<llvm::PoisonValue>(value)) return kEmpty;
  if (const auto* lanes = dyn_cast<llvm::ConstantDataVector>(value)) {
    Range all = kEmpty;
    for (unsigned lane = 0; lane < lanes->getNumElements(); ++lane) {
      all = either(all, range_of(lanes->getElementAsConstant(lane), {}, 0));
    }
    return all;
  }
  const auto* instruction = dyn_cast<Instruction>(value);
  Range range = instruction != nullptr && depth > 0 ? computed_range(*instruction, facts, depth - 1)
                                                    : Range();
  if (std::isnan(range.low) || std::isnan(range.high)) range = {};
  for (const auto& [subject, known] : facts) {
    if (subject == value)
      range = {std::max(range.low, known.low), std::min(range.high, known.high)};
  }
  return range;
}

}  // namespace

bool converts_in_range(const Instruction& conversion) {
  const BasicBlock* block = conversion.getParent();
  Facts facts = on_edge(block->getSinglePredecessor(), block);
  // It may have been moved out of its branch, and then counts only where a select takes it.
  const Value* taken = &conversion;
  for (int step = 0; step < kFarthestBranch && taken->hasOneUse(); ++step) {
    const auto* select = dyn_cast<llvm::SelectInst>(taken->user_back());
    if (select == nullptr || select->getCondition() == taken) break;
    facts = given(std::move(facts), select->getCondition(), select->getTrueValue() == taken);
    taken = select;
  }
  const Range range = range_of(conversion.getOperand(0), facts, kDeepestExpression);
  const bool has_sign = conversion.getOpcode() == Instruction::FPToSI;
  const int bits = static_cast<int>(conversion.getType()->getScalarSizeInBits());
  const double end = std::ldexp(1.0, has_sign ? bits - 1 : bits);
  return range.low > (has_sign ? -end : 0) - 1 && range.high < end;
}

}  // namespace truecost::passes
