// Steers the pass that replaces a loop by a call of memcpy, memmove, memset or strlen.
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class LibraryCalls final : public Steering {
 public:
  explicit LibraryCalls(const PassContext& context) : Steering(context), loop_(*context.loop) {
    if (user_gave(kKnob->llvm_option)) return;
    if (has_loop_hint(loop_, kKeepHint)) {
      options_.set(kKnob->llvm_option, "1");
      return;
    }
    if (!state_.observed && !state_.sets(kKnob)) return;
    area_ = {.site = name_site("copy", shape_hash(loop_)), .hazards = whole().hazards};
    if (value(kKnob, area_) != 0) return;
    add_loop_hint(loop_, kKeepHint, 1, /*bits=*/1);
    options_.set(kKnob->llvm_option, "1");
    is_open_ = true;
  }

  void on_remark(const Remark& remark) override { is_open_ |= remark.isPassed(); }

  void finish() override {
    if (!is_open_ || !state_.observed) return;
    // The loop may be empty now, and its time will be the library's. What is left to sample is the
    // code around the call.
    const Loop* around = loop_.isOutermost() ? &loop_ : loop_.getParentLoop();
    for (const Instruction* instruction : instructions_in(*around))
      note_lines(area_.site, *instruction, around->getStartLoc());
    offer_beside_llvms(kKnob, area_, loop_.isOutermost() ? 0.5 : 1);
  }

 private:
  static constexpr KnobId kKnob = knob::kLoopLibraryCall;
  // Travels with a loop into the callers that inline it, where the pass meets it again.
  static constexpr StringLiteral kKeepHint = "truecost.no-library-call";

  Loop& loop_;
  CodeArea area_;
  bool is_open_ = false;
};

}  // namespace

const SteeringMaker kLibraryCalls = make_steering<LibraryCalls>;

}  // namespace truecost::passes
