// Switches loop distribution on, for the loops that safety/affine_nest.h has proved safe for it.
#include "passes/safety/affine_nest.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class Distribution final : public Steering {
 public:
  explicit Distribution(const PassContext& context) : Steering(context) {
    if (!state_.sets(kKnob) || user_gave(kKnob->llvm_option)) return;
    NestProofs proofs(function_, analyses_);
    for (Loop* loop : proofs.loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || has_loop_hint(*loop, kHint)) continue;
      CodeArea area = whole();
      area.hazards.unproven |= !proofs.may_distribute(*loop);
      if (value(kKnob, area) == 1) {
        options_.set(kKnob->llvm_option, "1");
        continue;
      }
      add_loop_hint(*loop, kHint, 0, /*bits=*/1);
    }
  }

  void on_remark(const Remark& remark) override {
    if (remark.isPassed()) decide({.fired = true, .summary = "distributed a loop"});
  }

 private:
  static constexpr KnobId kKnob = knob::kNestDistribute;
  static constexpr StringLiteral kHint = "llvm.loop.distribute.enable";
};

}  // namespace

const SteeringMaker kDistribution = make_steering<Distribution>;

}  // namespace truecost::passes
