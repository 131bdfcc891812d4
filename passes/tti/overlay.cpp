#include "passes/tti/overlay.h"

#include <forwarding_tti.h>

#include "models/plan/scalar_knobs.h"
#include "passes/safety/contraction.h"
#include "passes/safety/freedom.h"
#include "passes/safety/real_range.h"

namespace truecost::passes {
namespace {

using llvm::Align;
using llvm::InstructionCost;
using llvm::VectorType;
using Tti = llvm::TargetTransformInfo;
using CostKind = Tti::TargetCostKind;

StringRef opcode_name(unsigned opcode) { return Instruction::getOpcodeName(opcode); }

/// A reduction is asked for by the intrinsic that combines two lanes, or by its own.
StringRef reduction_name(StringRef operation) {
  if (operation == "minnum") return "fmin";
  if (operation == "maxnum") return "fmax";
  if (operation == "minimum") return "fminimum";
  return operation == "maximum" ? "fmaximum" : operation;
}

class Overlay final : public llvm::ForwardingTti {
 public:
  Overlay(std::shared_ptr<Overlays> overlays, const Function& function, Tti target)
      : ForwardingTti(function.getDataLayout(), std::move(target)),
        overlays_(std::move(overlays)),
        function_(&function) {}
  ~Overlay() override { overlays_->installed.erase(function_); }

  // The target answers this by calling itself, which the decorator does not see.
  InstructionCost getInstructionCost(const llvm::User* user, ArrayRef<const Value*> operands,
                                     CostKind kind) const override {
    InstructionCost cost = target_.getInstructionCost(user, operands, kind);
    const auto* instruction = dyn_cast<Instruction>(user);
    // So that the unroller sizes a loop as it would have. A difference has its negation for that.
    if (instruction != nullptr && fused_opcode(*instruction) == Instruction::FAdd) {
      cost += target_.getArithmeticInstrCost(Instruction::FAdd, user->getType(), kind);
    }
    if (adjuster() == nullptr || instruction == nullptr) return cost;
    const std::optional<CostQuery> query = instruction_query(*instruction);
    return query ? steer(*query, cost) : cost;
  }

  InstructionCost getArithmeticInstrCost(unsigned opcode, Type* type, CostKind kind,
                                         Tti::OperandValueInfo left, Tti::OperandValueInfo right,
                                         ArrayRef<const Value*> arguments,
                                         const Instruction* context) const override {
    return steer(
        {knob::kCostArithmetic, opcode_name(opcode), type},
        target_.getArithmeticInstrCost(opcode, type, kind, left, right, arguments, context));
  }

  InstructionCost getAltInstrCost(VectorType* type, unsigned first, unsigned second,
                                  const llvm::SmallBitVector& mask, CostKind kind) const override {
    return steer({knob::kCostArithmetic, opcode_name(first), type},
                 target_.getAltInstrCost(type, first, second, mask, kind));
  }

  InstructionCost getCastInstrCost(unsigned opcode, Type* to, Type* from, Tti::CastContextHint hint,
                                   CostKind kind, const Instruction* context) const override {
    if (overlays_->scalar_conversions != nullptr && to->isVectorTy() &&
        (opcode == Instruction::FPToSI || opcode == Instruction::FPToUI) &&
        !overlays_->scalar_conversions->converts_alike(opcode, *from, *to) &&
        !(overlays_->widens_singly &&
          llvm::isa_and_present<llvm::FPToSIInst, llvm::FPToUIInst>(context) &&
          converts_in_range(*context))) {
      return InstructionCost::getInvalid();
    }
    return steer({knob::kCostCast, opcode_name(opcode), to},
                 target_.getCastInstrCost(opcode, to, from, hint, kind, context));
  }

  InstructionCost getCmpSelInstrCost(unsigned opcode, Type* type, Type* condition,
                                     llvm::CmpInst::Predicate predicate, CostKind kind,
                                     Tti::OperandValueInfo left, Tti::OperandValueInfo right,
                                     const Instruction* context) const override {
    return steer(
        {knob::kCostCompare, opcode_name(opcode), type},
        target_.getCmpSelInstrCost(opcode, type, condition, predicate, kind, left, right, context));
  }

  InstructionCost getMemoryOpCost(unsigned opcode, Type* type, Align alignment, unsigned space,
                                  CostKind kind, Tti::OperandValueInfo operand,
                                  const Instruction* context) const override {
    return steer({knob::kCostMemory, opcode_name(opcode), type},
                 target_.getMemoryOpCost(opcode, type, alignment, space, kind, operand, context));
  }

  InstructionCost getMemIntrinsicInstrCost(const llvm::MemIntrinsicCostAttributes& access,
                                           CostKind kind) const override {
    return steer(memory_intrinsic_query(access.getID(), access.getDataType()),
                 target_.getMemIntrinsicInstrCost(access, kind));
  }

  InstructionCost getInterleavedMemoryOpCost(unsigned opcode, Type* type, unsigned factor,
                                             ArrayRef<unsigned> members, Align alignment,
                                             unsigned space, CostKind kind, bool conditional,
                                             bool with_gaps) const override {
    return steer({knob::kCostInterleaved, opcode_name(opcode), type},
                 target_.getInterleavedMemoryOpCost(opcode, type, factor, members, alignment, space,
                                                    kind, conditional, with_gaps));
  }

  InstructionCost getShuffleCost(Tti::ShuffleKind shuffle, VectorType* to, VectorType* from,
                                 ArrayRef<int> mask, CostKind kind, int index, VectorType* part,
                                 ArrayRef<const Value*> arguments,
                                 const Instruction* context) const override {
    return steer(
        {knob::kCostShuffle, shuffle_name(shuffle), to},
        target_.getShuffleCost(shuffle, to, from, mask, kind, index, part, arguments, context));
  }

  InstructionCost getVectorInstrCost(unsigned opcode, Type* type, CostKind kind, unsigned lane,
                                     const Value* first, const Value* second) const override {
    return steer_lane(opcode, type,
                      target_.getVectorInstrCost(opcode, type, kind, lane, first, second));
  }

  InstructionCost getVectorInstrCost(
      unsigned opcode, Type* type, CostKind kind, unsigned lane, Value* scalar,
      ArrayRef<std::tuple<Value*, llvm::User*, int>> users) const override {
    return steer(lane_query(opcode, type, scalar),
                 target_.getVectorInstrCost(opcode, type, kind, lane, scalar, users));
  }

  InstructionCost getVectorInstrCost(const Instruction& instruction, Type* type, CostKind kind,
                                     unsigned lane) const override {
    return steer(lane_query(instruction.getOpcode(), type, &instruction),
                 target_.getVectorInstrCost(instruction, type, kind, lane));
  }

  InstructionCost getIndexedVectorInstrCostFromEnd(unsigned opcode, Type* type, CostKind kind,
                                                   unsigned lane) const override {
    return steer_lane(opcode, type,
                      target_.getIndexedVectorInstrCostFromEnd(opcode, type, kind, lane));
  }

  InstructionCost getExtractWithExtendCost(unsigned opcode, Type* to, VectorType* type,
                                           unsigned lane, CostKind kind) const override {
    return steer_lane(Instruction::ExtractElement, type,
                      target_.getExtractWithExtendCost(opcode, to, type, lane, kind));
  }

  InstructionCost getScalarizationOverhead(VectorType* type, const llvm::APInt& lanes, bool insert,
                                           bool extract, CostKind kind, bool from_poison,
                                           ArrayRef<Value*> values) const override {
    return steer_lane(
        insert ? Instruction::InsertElement : Instruction::ExtractElement, type,
        target_.getScalarizationOverhead(type, lanes, insert, extract, kind, from_poison, values));
  }

  InstructionCost getOperandsScalarizationOverhead(ArrayRef<Type*> types,
                                                   CostKind kind) const override {
    const InstructionCost cost = target_.getOperandsScalarizationOverhead(types, kind);
    return types.empty() ? cost : steer_lane(Instruction::ExtractElement, types.front(), cost);
  }

  InstructionCost getArithmeticReductionCost(unsigned opcode, VectorType* type,
                                             std::optional<llvm::FastMathFlags> flags,
                                             CostKind kind) const override {
    return steer({knob::kCostReduction, opcode_name(opcode), type},
                 target_.getArithmeticReductionCost(opcode, type, flags, kind));
  }

  InstructionCost getMinMaxReductionCost(llvm::Intrinsic::ID id, VectorType* type,
                                         llvm::FastMathFlags flags, CostKind kind) const override {
    return steer({knob::kCostReduction, reduction_name(intrinsic_name(id)), type},
                 target_.getMinMaxReductionCost(id, type, flags, kind));
  }

  InstructionCost getExtendedReductionCost(unsigned opcode, bool is_unsigned, Type* result,
                                           VectorType* type,
                                           std::optional<llvm::FastMathFlags> flags,
                                           CostKind kind) const override {
    return steer({knob::kCostReduction, opcode_name(opcode), type},
                 target_.getExtendedReductionCost(opcode, is_unsigned, result, type, flags, kind));
  }

  InstructionCost getMulAccReductionCost(bool is_unsigned, unsigned opcode, Type* result,
                                         VectorType* type, CostKind kind) const override {
    return steer({knob::kCostReduction, opcode_name(opcode), type},
                 target_.getMulAccReductionCost(is_unsigned, opcode, result, type, kind));
  }

  InstructionCost getIntrinsicInstrCost(const llvm::IntrinsicCostAttributes& call,
                                        CostKind kind) const override {
    const InstructionCost cost = target_.getIntrinsicInstrCost(call, kind);
    if (adjuster() == nullptr || call.getID() == llvm::Intrinsic::not_intrinsic) return cost;
    return steer(intrinsic_query(call.getID(), call.getReturnType(), call.getArgTypes()), cost);
  }

  unsigned getMaxInterleaveFactor(llvm::ElementCount width) const override {
    return setting(knob::kVectorizeMaxInterleave, target_.getMaxInterleaveFactor(width));
  }

  bool shouldMaximizeVectorBandwidth(Tti::RegisterKind kind) const override {
    return setting(knob::kVectorizeMaxBandwidth, target_.shouldMaximizeVectorBandwidth(kind));
  }

  unsigned getEpilogueVectorizationMinVF() const override {
    return setting(knob::kVectorizeEpilogueMinWidth, target_.getEpilogueVectorizationMinVF());
  }

  llvm::TypeSize getRegisterBitWidth(Tti::RegisterKind kind) const override {
    const llvm::TypeSize bits = target_.getRegisterBitWidth(kind);
    if (kind != Tti::RGK_FixedWidthVector || bits.isZero()) return bits;
    return llvm::TypeSize::getFixed(setting(knob::kSlpRegisterBits, bits.getFixedValue()));
  }

  void getUnrollingPreferences(Loop* loop, llvm::ScalarEvolution& evolution,
                               Tti::UnrollingPreferences& preferences,
                               llvm::OptimizationRemarkEmitter* remarks) const override {
    target_.getUnrollingPreferences(loop, evolution, preferences, remarks);
    if (adjuster() != nullptr) adjuster()->adjust(*loop, evolution, preferences);
  }

  void getPeelingPreferences(Loop* loop, llvm::ScalarEvolution& evolution,
                             Tti::PeelingPreferences& preferences) const override {
    target_.getPeelingPreferences(loop, evolution, preferences);
    if (adjuster() != nullptr) adjuster()->adjust(preferences);
  }

  bool shouldBuildLookupTablesForConstant(llvm::Constant* result) const override {
    return setting(knob::kSimplifySwitchTables, true) &&
           target_.shouldBuildLookupTablesForConstant(result);
  }

  // The inliner asks the callee's TTI for its bonuses and names no call, but it asks this first.
  bool areInlineCompatible(const Function* caller, const Function* callee) const override {
    return (adjuster() == nullptr || adjuster()->consider_call(*caller, *callee)) &&
           target_.areInlineCompatible(caller, callee);
  }

  int getInliningLastCallToStaticBonus() const override {
    return setting(knob::kInlineLastCallBonus, target_.getInliningLastCallToStaticBonus());
  }

  int getInlinerVectorBonusPercent() const override {
    return setting(knob::kInlineVectorBonus, target_.getInlinerVectorBonusPercent());
  }

  // The inliner adds this to a signed threshold, so a negative value survives the conversion.
  unsigned adjustInliningThreshold(const llvm::CallBase* call) const override {
    return target_.adjustInliningThreshold(call) +
           (adjuster() == nullptr ? 0 : adjuster()->extra_inline_threshold(*call));
  }

 private:
  TtiAdjuster* adjuster() const { return overlays_->adjuster; }

  InstructionCost steer(CostQuery query, InstructionCost cost) const {
    if (overlays_->fused && query.op == "fma") query.op = "fmuladd";
    return adjuster() == nullptr || query.type == nullptr ? cost : adjuster()->cost(query, cost);
  }

  InstructionCost steer_lane(unsigned opcode, const Type* type, InstructionCost cost) const {
    return steer(lane_query(opcode, type, nullptr), cost);
  }

  template <typename T>
  T setting(KnobId knob, T llvm_value) const {
    if (adjuster() == nullptr) return llvm_value;
    return static_cast<T>(adjuster()->setting(knob, static_cast<int>(llvm_value)));
  }

  std::shared_ptr<Overlays> overlays_;
  const Function* function_;
};

}  // namespace

void install_overlay(const std::shared_ptr<Overlays>& overlays, Function& function,
                     llvm::FunctionAnalysisManager& analyses) {
  if (!overlays->installed.insert(&function).second) return;
  Tti& cached = analyses.getResult<llvm::TargetIRAnalysis>(function);
  cached = Tti(std::make_unique<const Overlay>(overlays, function, std::move(cached)));
}

}  // namespace truecost::passes
