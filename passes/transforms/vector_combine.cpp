// Steers VectorCombine, through the costs by which it folds.
#include <llvm/Support/FormatVariadic.h>

#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

/// An operation on a widened vector, which VectorCombine may move to the narrow type.
struct Widened {
  std::string op;
  std::string wide;
  std::string narrow;

  auto operator<=>(const Widened&) const = default;
};

class VectorCombine final : public CostSteering {
 public:
  // The early run makes only folds that always pay, and its result sways the inliner.
  static bool is_needed(const PassContext& context) { return !context.before_inlining_ends; }

  explicit VectorCombine(const PassContext& context) : CostSteering(context), area_(weightless()) {
    if (!state_.observed) return;
    code_before_ = code_hash(function_);
    widened_before_ = find_widened(weights());
    for (const BasicBlock& block : function_) {
      if (llvm::any_of(block, [](const auto& value) { return value.getType()->isVectorTy(); })) {
        area_.weight += weights().share(block);
      }
    }
  }

  void finish() override {
    if (!state_.observed || area_.weight == 0) return;
    const bool changed = code_hash(function_) != code_before_;
    const std::map<Widened, double> after = find_widened(LoopWeights(function_, false));
    int narrowed = 0;
    for (const auto& [widened, share] : widened_before_) {
      const bool remains = after.contains(widened);
      narrowed += remains ? 0 : 1;
      // Its narrow cost is asked for only once narrowing is known to be legal.
      if (!asked_[knob::kCostArithmetic].contains({widened.op, widened.narrow})) continue;
      offer({.hazards = area_.hazards, .weight = share},
            {.knob = knob::kCostArithmetic,
             .current = 100,
             .relevance = remains ? 1 : 0.4,
             .flipping_values = {remains ? 2000 : 10000},
             .match = {std::string(transform_), widened.op,
                       remains ? widened.wide : widened.narrow}});
    }
    const char* outcome = changed ? "folded" : "no fold";
    decide({.fired = changed,
            .summary = llvm::formatv("{0}, {1} of {2} kinds of operation narrowed", outcome,
                                     narrowed, widened_before_.size())});
    if (changed) offer(area_, {.knob = knob::kVectorCombineEnable, .current = 1});
    offer_cost(knob::kCostShuffle, area_, 0.15, {changed ? 800 : 10});
    offer_cost(knob::kCostCast, area_, 0.15, {800, 10});
  }

 private:
  std::map<Widened, double> find_widened(const LoopWeights& weights) const {
    std::map<Widened, double> found;
    for (const BasicBlock& block : function_) {
      std::set<Widened> here;
      for (const Instruction& instruction : block) {
        const bool narrowable =
            instruction.isBitwiseLogicOp() || instruction.getOpcode() == Instruction::LShr;
        if (!narrowable || !instruction.getType()->isVectorTy()) continue;
        for (const Value* operand : instruction.operand_values()) {
          if (const auto* widening = dyn_cast<llvm::ZExtInst>(operand)) {
            here.insert({instruction.getOpcodeName(), short_name(*widening->getDestTy()),
                         short_name(*widening->getSrcTy())});
          }
        }
      }
      for (const Widened& widened : here) found[widened] += weights.share(block);
    }
    return found;
  }

  CodeArea area_;
  Hash code_before_ = 0;
  std::map<Widened, double> widened_before_;
};

}  // namespace

const SteeringMaker kVectorCombine = make_steering<VectorCombine>;

}  // namespace truecost::passes
