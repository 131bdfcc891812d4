// Chooses the preferred vector width. Only x86 has a choice, through an attribute that also makes
// the wider types legal.
#include <utility>

#include "passes/compat/renamed.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kPreferredWidth = "prefer-vector-width";

int widest_x86_vector(const Function& function) {
  if (has_x86_feature(function, "+avx512f")) return 512;
  return has_x86_feature(function, "+avx") ? 256 : 128;
}

int vector_bits(Function& function, llvm::FunctionAnalysisManager& analyses) {
  const auto& tables = analyses.getResult<llvm::TargetIRAnalysis>(function);
  return static_cast<int>(
      tables.getRegisterBitWidth(llvm::TargetTransformInfo::RGK_FixedWidthVector).getFixedValue());
}

class RegisterWidth final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    // The link of full LTO finds the choice made.
    if (plan_.stage() == Stage::kFullLink) return;
    state_.register_width_open =
        triple_of(*function_.getParent()).isX86() && !function_.hasFnAttribute(kPreferredWidth);
    const std::optional<int> wanted = value(knob::kVectorizeRegisterBits, whole());
    if (!state_.register_width_open || !wanted || *wanted == vector_bits(function_, analyses_))
      return;
    function_.addFnAttr(kPreferredWidth, std::to_string(*wanted));
    // The cached TTI keeps the subtarget that it was made for.
    analyses_.clear(function_, function_.getName());
  }
};

/// For a function that is now vectorized.
class RegisterWidthOffers final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    if (!state_.watched || !state_.register_width_open) return;
    const int current = vector_bits(function_, analyses_);
    CodeArea filled = weightless();
    for (const BasicBlock& block : function_) {
      const bool fills_registers = llvm::any_of(block, [&](const Instruction& instruction) {
        const Type* type = instruction.getType();
        return type->isVectorTy() &&
               std::cmp_greater_equal(type->getPrimitiveSizeInBits().getFixedValue(), current);
      });
      if (fills_registers) filled.weight += weights().share(block);
    }
    const bool can_widen = current < widest_x86_vector(function_);
    if (!can_widen && current <= 128) return;
    offer(filled, {.knob = knob::kVectorizeRegisterBits,
                   .current = current,
                   .relevance = can_widen ? 1 : 0.25,
                   .flipping_values = {can_widen ? current * 2 : current / 2}});
  }
};

}  // namespace

const SteeringMaker kRegisterWidth = make_steering<RegisterWidth>;
const SteeringMaker kRegisterWidthOffers = make_steering<RegisterWidthOffers>;

}  // namespace truecost::passes
