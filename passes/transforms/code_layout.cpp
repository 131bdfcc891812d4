// Decides where a function's code lies in relation to the CPU's cache lines.
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kAlignHint = "llvm.loop.align";
constexpr unsigned kCacheLine = 64;
// What clang gives every member function, unasked.
constexpr unsigned kMemberAlignment = 2;

class CodeLayout final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    if (function_.hasOptSize() || is_before_link(plan_.stage())) return;
    pin_tuned_function();
    align_loops();
  }

 private:
  // Otherwise the speed that was measured would change with the size of each function before it.
  void pin_tuned_function() {
    const bool tuned = llvm::any_of(state_.overrides, [](const Override* entry) {
      return entry->layer == Layer::kFunction && entry->counts.empty();
    });
    if (tuned && function_.getAlign().valueOrOne().value() <= kMemberAlignment) {
      function_.setAlignment(llvm::Align(kCacheLine));
    }
  }

  void align_loops() {
    const std::optional<int> bytes = value(knob::kCodegenLoopAlignment, {});
    if (!bytes && !state_.watched) return;
    CodeArea loops{.weight = 0};
    for (Loop* loop : weights().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || has_loop_hint(*loop, kAlignHint)) continue;
      loops.weight += weights().share(*loop);
      if (bytes) add_loop_hint(*loop, kAlignHint, *bytes);
    }
    if (loops.weight == 0) return;
    offer(loops, {.knob = knob::kCodegenLoopAlignment, .current = bytes});
    decide({.fired = bytes.has_value(),
            .summary = bytes ? "loops aligned to " + std::to_string(*bytes) + " bytes"
                             : "loops aligned by the code generator"});
  }
};

}  // namespace

const SteeringMaker kCodeLayout = make_steering<CodeLayout>;

}  // namespace truecost::passes
