// Decides where a function's code lies in relation to the CPU's cache lines.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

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

// As a function's prefix, because flang has no parser for inline assembly.
void shift_code(llvm::Module& module) {
  // With the function's own 16, it moves code within its cache line, whether that is aligned to 16
  // bytes or to 32.
  constexpr unsigned kPrefixBytes = 64;
  llvm::LLVMContext& context = module.getContext();
  auto* padding =
      llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                             llvm::GlobalValue::PrivateLinkage, "truecost.padding");
  module.getFunctionList().push_front(padding);
  llvm::ReturnInst::Create(context, llvm::BasicBlock::Create(context, "", padding));
  padding->setPrefixData(llvm::ConstantAggregateZero::get(
      llvm::ArrayType::get(llvm::Type::getInt8Ty(context), kPrefixBytes)));
  llvm::appendToCompilerUsed(module, {padding});
}

}  // namespace truecost::passes
