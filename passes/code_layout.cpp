// Decides where a function's code lies in relation to the CPU's cache lines.
#include <llvm/IR/Constants.h>

#include <algorithm>

#include "passes/steering.h"

namespace truecost::passes {
namespace {

constexpr std::string_view kLoopAlignment = "codegen.loop-alignment";
constexpr llvm::StringLiteral kAlignHint = "llvm.loop.align";
constexpr unsigned kCacheLine = 64;
// What clang gives every member function, unasked.
constexpr unsigned kMemberAlignment = 2;

class CodeLayout final : public Steering {
 public:
  explicit CodeLayout(const Target& target) : Steering(target, "codegen") {}

  void choose() {
    if (target_.function.hasOptSize()) return;
    pin_tuned_function();
    align_loops();
  }

 private:
  // Otherwise the speed that was measured would change with the size of each function before it.
  void pin_tuned_function() {
    const bool tuned = llvm::any_of(
        state_.overrides, [](const Override* entry) { return entry->layer == Layer::kFunction; });
    if (tuned && target_.function.getAlign().valueOrOne().value() <= kMemberAlignment) {
      target_.function.setAlignment(llvm::Align(kCacheLine));
    }
  }

  void align_loops() {
    const std::optional<int> bytes = value(kLoopAlignment, {});
    if (!bytes && !state_.watched) return;
    llvm::Type* number = llvm::Type::getInt32Ty(target_.function.getContext());
    Place loops{.weight = 0};
    for (llvm::Loop* loop : survey().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || has_loop_hint(*loop, kAlignHint)) continue;
      loops.weight += survey().share(*loop);
      if (bytes) add_loop_hint(*loop, kAlignHint, llvm::ConstantInt::get(number, *bytes));
    }
    if (loops.weight == 0) return;
    offer(loops, {.knob = kLoopAlignment, .current = bytes});
    decide({.fired = bytes.has_value(),
            .summary = bytes ? "loops aligned to " + std::to_string(*bytes) + " bytes"
                             : "loops aligned by the code generator"});
  }
};

}  // namespace

void choose_layout(const Target& target) { CodeLayout(target).choose(); }

}  // namespace truecost::passes
