// The last step for choices that were masks: they become masks again.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "passes/safety/masks.h"

namespace truecost::passes {
namespace {

/// The code generator then makes one choice for all lanes, with a branch.
bool has_equal_lanes(const Value* vector, int depth = 6) {
  if (llvm::getSplatValue(vector) != nullptr) return true;
  if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(vector)) {
    return llvm::all_equal(shuffle->getShuffleMask());
  }
  return depth > 0 &&
         isa<llvm::CmpInst, llvm::BinaryOperator, llvm::ZExtInst, llvm::SExtInst, llvm::TruncInst,
             llvm::FreezeInst>(vector) &&
         llvm::all_of(llvm::cast<Instruction>(vector)->operand_values(),
                      [&](const Value* operand) { return has_equal_lanes(operand, depth - 1); });
}

class MaskWriter : llvm::IRBuilder<> {
 public:
  explicit MaskWriter(Instruction& place) : IRBuilder(&place), layout_(place.getDataLayout()) {}

  /// Null where the instruction needs nothing: vector instructions choose lanes without a branch.
  Value* rewrite(Instruction& instruction) {
    Type* type = instruction.getType();
    if (isa<llvm::UIToFPInst, llvm::SIToFPInst>(instruction)) return convert(instruction);
    if (!is_from_mask(instruction)) return nullptr;
    if (auto* select = dyn_cast<llvm::SelectInst>(&instruction)) {
      Value* bit = select->getCondition();
      const bool by_lane = bit->getType()->isVectorTy();
      if (!type->isSingleValueType() || (by_lane && !has_equal_lanes(bit))) return nullptr;
      return choose(by_lane ? CreateExtractElement(bit, std::uint64_t{0}) : bit,
                    select->getTrueValue(), select->getFalseValue());
    }
    auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call == nullptr || type->isVectorTy() ? nullptr : expand(*call);
  }

 private:
  // The code generator turns the conversion of a truth value into a choice between two constants.
  Value* convert(Instruction& conversion) {
    using namespace llvm::PatternMatch;
    Value* number = conversion.getOperand(0);
    Value* bit = nullptr;
    if (!match(number, m_ZExtOrSExtOrSelf(m_Value(bit))) || !bit->getType()->isIntegerTy(1)) {
      return nullptr;
    }
    const bool has_sign = isa<llvm::SIToFPInst>(conversion);
    if (number == bit) number = CreateIntCast(bit, getInt32Ty(), has_sign);
    if (number->getType()->getIntegerBitWidth() < 32) {
      number = CreateIntCast(number, getInt32Ty(), has_sign);
    }
    if (number->getType()->getIntegerBitWidth() > layout_.getPointerSizeInBits()) return nullptr;
    return CreateCast(llvm::cast<llvm::CastInst>(conversion).getOpcode(), opaque(number),
                      conversion.getType());
  }

  Value* expand(llvm::IntrinsicInst& call) {
    Value* left = CreateFreeze(call.getArgOperand(0));
    Type* type = call.getType();
    if (call.getIntrinsicID() == llvm::Intrinsic::abs) {
      return choose(CreateIsNeg(left), CreateNeg(left), left);
    }
    Value* right = CreateFreeze(call.getArgOperand(1));
    if (const auto* extreme = dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
      return choose(CreateICmp(extreme->getPredicate(), left, right), left, right);
    }
    if (const auto* order = dyn_cast<llvm::CmpIntrinsic>(&call)) {
      return CreateSub(mask(CreateICmp(order->getLTPredicate(), left, right), type),
                       mask(CreateICmp(order->getGTPredicate(), left, right), type));
    }
    const auto& saturating = llvm::cast<llvm::SaturatingInst>(call);
    const bool adds = saturating.getBinaryOp() == Instruction::Add;
    Value* wrapped = CreateBinOp(saturating.getBinaryOp(), left, right);
    if (!saturating.isSigned()) {
      return adds ? CreateOr(wrapped, mask(CreateICmpULT(wrapped, left), type))
                  : CreateAnd(wrapped, mask(CreateICmpUGE(left, right), type));
    }
    const unsigned bits = type->getIntegerBitWidth();
    Value* overflows = CreateXor(
        CreateICmpSLT(wrapped, left),
        adds ? CreateIsNeg(right) : CreateICmpSGT(right, llvm::Constant::getNullValue(type)));
    Value* bound = CreateXor(CreateAShr(wrapped, bits - 1), llvm::APInt::getSignMask(bits));
    return choose(overflows, bound, wrapped);
  }

  Value* opaque(Value* value) {
    auto* signature = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
    llvm::CallInst* call =
        CreateCall(llvm::InlineAsm::get(signature, "", "=r,0", /*hasSideEffects=*/false), {value});
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    return call;
  }

  /// All ones or all zeros, in each lane of `type`.
  Value* mask(Value* bit, Type* type) {
    const unsigned bits = type->getScalarSizeInBits() > 32 ? layout_.getPointerSizeInBits() : 32;
    Value* lane =
        CreateSExtOrTrunc(opaque(CreateSExt(bit, getIntNTy(bits))), type->getScalarType());
    const auto* vector = dyn_cast<llvm::VectorType>(type);
    return vector == nullptr ? lane : CreateVectorSplat(vector->getElementCount(), lane);
  }

  Value* choose(Value* bit, Value* if_set, Value* if_clear) {
    Type* type = if_set->getType();
    Type* bits = type->getWithNewType(getIntNTy(layout_.getTypeSizeInBits(type->getScalarType())));
    // The value that a select passes over may be poison.
    Value* set = CreateBitOrPointerCast(CreateFreeze(if_set), bits);
    Value* clear = CreateBitOrPointerCast(CreateFreeze(if_clear), bits);
    return CreateBitOrPointerCast(
        CreateXor(clear, CreateAnd(CreateXor(set, clear), mask(bit, bits))), type);
  }

  const llvm::DataLayout& layout_;
};

}  // namespace

void restore_masks(Function& function) {
  mark_new_choices(function);
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    Value* rewritten = MaskWriter(instruction).rewrite(instruction);
    if (rewritten == nullptr) continue;
    instruction.replaceAllUsesWith(rewritten);
    instruction.eraseFromParent();
  }
}

}  // namespace truecost::passes
