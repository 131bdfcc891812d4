#include "passes/tti/cost_query.h"

#include <llvm/IR/IntrinsicInst.h>

#include "passes/compat/renamed.h"

namespace truecost::passes {
namespace {

using Tti = llvm::TargetTransformInfo;

Tti::ShuffleKind kind_of(const llvm::ShuffleVectorInst& shuffle) {
  int index = 0;
  if (shuffle.isZeroEltSplat()) return Tti::SK_Broadcast;
  if (shuffle.isReverse()) return Tti::SK_Reverse;
  if (shuffle.isSelect()) return Tti::SK_Select;
  if (shuffle.isExtractSubvectorMask(index)) return Tti::SK_ExtractSubvector;
  if (shuffle.isConcat() || shuffle.isIdentityWithPadding()) return Tti::SK_InsertSubvector;
  return shuffle.isSingleSource() ? Tti::SK_PermuteSingleSrc : Tti::SK_PermuteTwoSrc;
}

}  // namespace

std::string short_name(const Type& type) {
  if (const auto* vector = dyn_cast<llvm::VectorType>(&type)) {
    const llvm::ElementCount lanes = vector->getElementCount();
    return (lanes.isScalable() ? "nxv" : "v") + std::to_string(lanes.getKnownMinValue()) +
           short_name(*vector->getElementType());
  }
  if (type.isBFloatTy()) return "bf16";
  if (type.isPointerTy()) return "ptr";
  if (!type.isIntegerTy() && !type.isFloatingPointTy()) return "other";
  return (type.isIntegerTy() ? "i" : "f") + std::to_string(type.getScalarSizeInBits());
}

StringRef intrinsic_name(llvm::Intrinsic::ID id) {
  StringRef name = llvm::Intrinsic::getBaseName(id);
  name.consume_front("llvm.");
  return name;
}

StringRef shuffle_name(Tti::ShuffleKind kind) {
  switch (kind) {
    case Tti::SK_Broadcast:
      return "broadcast";
    case Tti::SK_Reverse:
      return "reverse";
    case Tti::SK_Select:
      return "select";
    case Tti::SK_Transpose:
      return "transpose";
    case Tti::SK_InsertSubvector:
      return "insert-subvector";
    case Tti::SK_ExtractSubvector:
      return "extract-subvector";
    case Tti::SK_Splice:
      return "splice";
    case Tti::SK_PermuteSingleSrc:
      return "permute";
    case Tti::SK_PermuteTwoSrc:
      return "permute-two";
  }
  llvm_unreachable("unknown kind of shuffle");
}

CostQuery lane_query(unsigned opcode, const Type* vector, const Value* scalar) {
  const auto chooses_real = [](const llvm::User* user) {
    return isa<llvm::SelectInst>(user) && user->getType()->isFloatingPointTy();
  };
  const bool is_choice =
      opcode == Instruction::ExtractElement && llvm::isa_and_present<Instruction>(scalar) &&
      scalar->getType()->isIntegerTy(1) && llvm::any_of(scalar->users(), chooses_real);
  return {knob::kCostInsertExtract,
          is_choice ? "extract-choice" : Instruction::getOpcodeName(opcode), vector};
}

CostQuery memory_intrinsic_query(llvm::Intrinsic::ID id, const Type* data) {
  const StringRef name = intrinsic_name(id);
  const bool indexed =
      name.contains("gather") || name.contains("scatter") || name.contains("strided");
  const bool writes = name.contains("store") || name.contains("scatter");
  return {indexed ? knob::kCostGather : knob::kCostMasked, writes ? "store" : "load", data};
}

CostQuery intrinsic_query(llvm::Intrinsic::ID id, const Type* result, ArrayRef<Type*> arguments) {
  StringRef name = intrinsic_name(id);
  if (arguments.empty()) return {knob::kCostIntrinsic, name, result};
  if (name.consume_front("vector.reduce.")) return {knob::kCostReduction, name, arguments.back()};
  if (name.starts_with("masked.")) {
    return memory_intrinsic_query(id, result->isVoidTy() ? arguments.front() : result);
  }
  return {knob::kCostIntrinsic, name, result};
}

std::optional<CostQuery> instruction_query(const Instruction& instruction) {
  const StringRef op = instruction.getOpcodeName();
  const Type* type = instruction.getType();
  if (instruction.isBinaryOp() || instruction.isUnaryOp())
    return {{knob::kCostArithmetic, op, type}};
  if (instruction.isCast()) return {{knob::kCostCast, op, type}};
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return intrinsic_query(call->getIntrinsicID(), type, call->getFunctionType()->params());
  }
  switch (instruction.getOpcode()) {
    case Instruction::Select:
      return {{knob::kCostCompare, op, type}};
    case Instruction::ICmp:
    case Instruction::FCmp:
      return {{knob::kCostCompare, op, instruction.getOperand(0)->getType()}};
    case Instruction::Load:
    case Instruction::Store:
      return {{knob::kCostMemory, op, accessed_type(instruction)}};
    case Instruction::InsertElement:
    case Instruction::ExtractElement:
      return lane_query(instruction.getOpcode(), instruction.getOperand(0)->getType(),
                        &instruction);
    case Instruction::ShuffleVector:
      return {{knob::kCostShuffle,
               shuffle_name(kind_of(llvm::cast<llvm::ShuffleVectorInst>(instruction))), type}};
    default:
      return std::nullopt;
  }
}

}  // namespace truecost::passes
