// Unswitches a function's loops once more after inlining, with a higher threshold than LLVM's.
#include "passes/safety/masks.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

/// Whether the instruction branches or chooses on something that the loop does not change.
bool tests_invariant(const Instruction& instruction, const Loop& loop) {
  const bool is_choice = isa<llvm::SelectInst>(instruction) && !is_from_mask(instruction) &&
                         instruction.getOperand(0)->getType()->isIntegerTy(1);
  const bool is_branch =
      isa<llvm::BranchInst, llvm::SwitchInst>(instruction) && instruction.getNumSuccessors() > 1;
  return (is_choice || is_branch) && loop.isLoopInvariant(instruction.getOperand(0));
}

class Unswitching final : public Steering {
 public:
  explicit Unswitching(const PassContext& context) : Steering(context), host_(context.host) {}

  void finish() override {
    if ((!state_.watched && !state_.sets(kKnob)) || user_gave(kKnob->llvm_option)) return;
    llvm::SmallPtrSet<const Loop*, 4> testing;
    CodeArea loops = weightless();
    for (const BasicBlock& block : function_) {
      const Loop* loop = weights().loops().getLoopFor(&block);
      const auto is_test = [&](const Instruction& each) { return tests_invariant(each, *loop); };
      if (loop != nullptr && llvm::any_of(block, is_test) && testing.insert(loop).second)
        loops.weight += weights().share(*loop);
    }
    if (testing.empty()) return;
    offer_beside_llvms(kKnob, loops);
    const int threshold = value(kKnob, loops).value_or(0);
    if (threshold > kKnob->llvm_value()) unswitch(threshold);
  }

  bool rewrote_code() const override { return ran_; }

 private:
  static constexpr KnobId kKnob = knob::kLoopUnswitchThreshold;

  void unswitch(int threshold) {
    options_.set(kKnob->llvm_option, std::to_string(threshold));
    {
      const JoinedConditions hidden(function_);
      ran_ = host_.run("loop-mssa(simple-loop-unswitch<nontrivial>)", function_);
    }
    host_.run(kTidyLoops, function_);
  }

  const Host& host_;
  bool ran_ = false;
};

}  // namespace

const SteeringMaker kUnswitching = make_steering<Unswitching>;

}  // namespace truecost::passes
