#include "passes/tti/overlay.h"

#include <forwarding_tti.h>

#include "models/plan/scalar_knobs.h"
#include "passes/safety/contraction.h"
#include "passes/safety/freedom.h"
#include "passes/safety/real_range.h"

namespace truecost::passes {
namespace {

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

template <typename T>
T argument(const auto&... arguments) {
  return std::get<T>(std::tuple(arguments...));
}

/// Each method hides one of `Forwarder`, and names only those parameters that all versions of LLVM
/// give it. One that a version lacks is never instantiated there.
template <typename Forwarder>
class Overlay final : public Forwarder {
  using Forwarder::target_;

 public:
  Overlay(const std::shared_ptr<Overlays>& overlays, const Function& function, Tti target)
      : Forwarder(function.getDataLayout(), std::move(target)),
        overlays_(overlays),
        installed_(&function,
                   [overlays](const Function* gone) { overlays->installed.erase(gone); }) {}

  // NOLINTBEGIN(readability-identifier-naming): the names by which LLVM asks.
  // The target answers this by calling itself, which the decorator does not see.
  InstructionCost getInstructionCost(const llvm::User* user, ArrayRef<const Value*> operands,
                                     CostKind kind) const {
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

  InstructionCost getArithmeticInstrCost(unsigned opcode, Type* type, auto&&... rest) const {
    return steer({knob::kCostArithmetic, opcode_name(opcode), type},
                 target_.getArithmeticInstrCost(opcode, type, rest...));
  }
  InstructionCost getAltInstrCost(VectorType* type, unsigned first, auto&&... rest) const {
    return steer({knob::kCostArithmetic, opcode_name(first), type},
                 target_.getAltInstrCost(type, first, rest...));
  }
  InstructionCost getCastInstrCost(unsigned opcode, Type* to, Type* from, Tti::CastContextHint hint,
                                   CostKind kind, const Instruction* context) const {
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

  InstructionCost getCmpSelInstrCost(unsigned opcode, Type* type, auto&&... rest) const {
    return steer({knob::kCostCompare, opcode_name(opcode), type},
                 target_.getCmpSelInstrCost(opcode, type, rest...));
  }
  InstructionCost getMemoryOpCost(unsigned opcode, Type* type, auto&&... rest) const {
    return steer({knob::kCostMemory, opcode_name(opcode), type},
                 target_.getMemoryOpCost(opcode, type, rest...));
  }
  InstructionCost getMemIntrinsicInstrCost(const auto& access, CostKind kind) const {
    return steer(memory_intrinsic_query(access.getID(), access.getDataType()),
                 target_.getMemIntrinsicInstrCost(access, kind));
  }
  InstructionCost getMaskedMemoryOpCost(unsigned opcode, Type* type, auto&&... rest) const {
    return steer({knob::kCostMasked, opcode_name(opcode), type},
                 target_.getMaskedMemoryOpCost(opcode, type, rest...));
  }
  InstructionCost getGatherScatterOpCost(unsigned opcode, Type* type, auto&&... rest) const {
    return steer({knob::kCostGather, opcode_name(opcode), type},
                 target_.getGatherScatterOpCost(opcode, type, rest...));
  }
  InstructionCost getInterleavedMemoryOpCost(unsigned opcode, Type* type, auto&&... rest) const {
    return steer({knob::kCostInterleaved, opcode_name(opcode), type},
                 target_.getInterleavedMemoryOpCost(opcode, type, rest...));
  }
  InstructionCost getShuffleCost(Tti::ShuffleKind shuffle, VectorType* type, auto&&... rest) const {
    return steer({knob::kCostShuffle, shuffle_name(shuffle), type},
                 target_.getShuffleCost(shuffle, type, rest...));
  }

  InstructionCost getVectorInstrCost(unsigned opcode, Type* type, CostKind kind, unsigned lane,
                                     auto* first, auto* second) const {
    return steer_lane(opcode, type,
                      target_.getVectorInstrCost(opcode, type, kind, lane, first, second));
  }
  InstructionCost getVectorInstrCost(unsigned opcode, Type* type, CostKind kind, unsigned lane,
                                     Value* scalar,
                                     ArrayRef<std::tuple<Value*, llvm::User*, int>> users) const {
    return steer(lane_query(opcode, type, scalar),
                 target_.getVectorInstrCost(opcode, type, kind, lane, scalar, users));
  }
  InstructionCost getVectorInstrCost(const Instruction& instruction, Type* type, CostKind kind,
                                     unsigned lane) const {
    return steer(lane_query(instruction.getOpcode(), type, &instruction),
                 target_.getVectorInstrCost(instruction, type, kind, lane));
  }
  InstructionCost getIndexedVectorInstrCostFromEnd(unsigned opcode, Type* type,
                                                   auto&&... rest) const {
    return steer_lane(opcode, type,
                      target_.getIndexedVectorInstrCostFromEnd(opcode, type, rest...));
  }
  InstructionCost getExtractWithExtendCost(unsigned opcode, Type* to, VectorType* type,
                                           auto&&... rest) const {
    return steer_lane(Instruction::ExtractElement, type,
                      target_.getExtractWithExtendCost(opcode, to, type, rest...));
  }
  InstructionCost getScalarizationOverhead(VectorType* type, const llvm::APInt& lanes, bool insert,
                                           auto&&... rest) const {
    return steer_lane(insert ? Instruction::InsertElement : Instruction::ExtractElement, type,
                      target_.getScalarizationOverhead(type, lanes, insert, rest...));
  }
  InstructionCost getOperandsScalarizationOverhead(auto&&... all) const {
    const InstructionCost cost = target_.getOperandsScalarizationOverhead(all...);
    const auto types = argument<ArrayRef<Type*>>(all...);
    return types.empty() ? cost : steer_lane(Instruction::ExtractElement, types.front(), cost);
  }

  InstructionCost getArithmeticReductionCost(unsigned opcode, VectorType* type,
                                             auto&&... rest) const {
    return steer({knob::kCostReduction, opcode_name(opcode), type},
                 target_.getArithmeticReductionCost(opcode, type, rest...));
  }
  InstructionCost getMinMaxReductionCost(llvm::Intrinsic::ID id, VectorType* type,
                                         auto&&... rest) const {
    return steer({knob::kCostReduction, reduction_name(intrinsic_name(id)), type},
                 target_.getMinMaxReductionCost(id, type, rest...));
  }
  InstructionCost getExtendedReductionCost(unsigned opcode, auto&&... rest) const {
    return steer({knob::kCostReduction, opcode_name(opcode), argument<VectorType*>(rest...)},
                 target_.getExtendedReductionCost(opcode, rest...));
  }
  InstructionCost getMulAccReductionCost(auto&&... all) const {
    return steer({knob::kCostReduction, "add", argument<VectorType*>(all...)},
                 target_.getMulAccReductionCost(all...));
  }
  InstructionCost getIntrinsicInstrCost(const llvm::IntrinsicCostAttributes& call,
                                        CostKind kind) const {
    const InstructionCost cost = target_.getIntrinsicInstrCost(call, kind);
    if (adjuster() == nullptr || call.getID() == llvm::Intrinsic::not_intrinsic) return cost;
    return steer(intrinsic_query(call.getID(), call.getReturnType(), call.getArgTypes()), cost);
  }

  unsigned getMaxInterleaveFactor(llvm::ElementCount width) const {
    return setting(knob::kVectorizeMaxInterleave, target_.getMaxInterleaveFactor(width));
  }

  bool shouldMaximizeVectorBandwidth(Tti::RegisterKind kind) const {
    return setting(knob::kVectorizeMaxBandwidth, target_.shouldMaximizeVectorBandwidth(kind));
  }

  unsigned getEpilogueVectorizationMinVF() const {
    return setting(knob::kVectorizeEpilogueMinWidth, target_.getEpilogueVectorizationMinVF());
  }

  llvm::TypeSize getRegisterBitWidth(Tti::RegisterKind kind) const {
    const llvm::TypeSize bits = target_.getRegisterBitWidth(kind);
    if (kind != Tti::RGK_FixedWidthVector || bits.isZero()) return bits;
    return llvm::TypeSize::getFixed(setting(knob::kSlpRegisterBits, bits.getFixedValue()));
  }

  void getUnrollingPreferences(Loop* loop, llvm::ScalarEvolution& evolution,
                               Tti::UnrollingPreferences& preferences,
                               llvm::OptimizationRemarkEmitter* remarks) const {
    target_.getUnrollingPreferences(loop, evolution, preferences, remarks);
    if (adjuster() != nullptr) adjuster()->adjust(*loop, evolution, preferences);
  }

  void getPeelingPreferences(Loop* loop, llvm::ScalarEvolution& evolution,
                             Tti::PeelingPreferences& preferences) const {
    target_.getPeelingPreferences(loop, evolution, preferences);
    if (adjuster() != nullptr) adjuster()->adjust(preferences);
  }

  bool shouldBuildLookupTablesForConstant(llvm::Constant* result) const {
    return setting(knob::kSimplifySwitchTables, true) &&
           target_.shouldBuildLookupTablesForConstant(result);
  }

  // The inliner asks the callee's TTI for its bonuses and names no call, but it asks this first.
  bool areInlineCompatible(const Function* caller, const Function* callee) const {
    return (adjuster() == nullptr || adjuster()->consider_call(*caller, *callee)) &&
           target_.areInlineCompatible(caller, callee);
  }

  int getInliningLastCallToStaticBonus() const {
    return setting(knob::kInlineLastCallBonus, target_.getInliningLastCallToStaticBonus());
  }

  int getInlinerVectorBonusPercent() const {
    return setting(knob::kInlineVectorBonus, target_.getInlinerVectorBonusPercent());
  }

  // The inliner adds this to a signed threshold, so a negative value survives the conversion.
  unsigned adjustInliningThreshold(const llvm::CallBase* call) const {
    return target_.adjustInliningThreshold(call) +
           (adjuster() == nullptr ? 0 : adjuster()->extra_inline_threshold(*call));
  }
  // NOLINTEND(readability-identifier-naming)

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
  /// The last copy takes the function off that list.
  std::shared_ptr<const Function> installed_;
};

}  // namespace

void install_overlay(const std::shared_ptr<Overlays>& overlays, Function& function,
                     llvm::FunctionAnalysisManager& analyses) {
  if (!overlays->installed.insert(&function).second) return;
  Tti& cached = analyses.getResult<llvm::TargetIRAnalysis>(function);
  cached = llvm::as_tti(Overlay<llvm::ForwardingTti>(overlays, function, std::move(cached)));
}

}  // namespace truecost::passes
