#include "passes/safety/pins.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes/compat/instrumentation.h"
#include "passes/compat/renamed.h"
#include "passes/safety/contraction.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kPinMark = "truecost.pin";

void call_instead(llvm::CallBase& call, llvm::Intrinsic::ID id) {
  call.setCalledFunction(declare_intrinsic(call.getModule(), id, call.getType()));
}

void unpin(Function& function, bool every_fma) {
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) continue;
    const bool marked = call->getAttributes().hasFnAttr(kPinMark);
    if (call->getIntrinsicID() == llvm::Intrinsic::fma && (marked || every_fma)) {
      call_instead(*call, llvm::Intrinsic::fmuladd);
    }
    if (!marked) continue;
    call->removeFnAttr(kPinMark);
    call->removeFnAttr(llvm::Attribute::NoBuiltin);
  }
}

}  // namespace

void Pins::pin(Function& function) {
  if (function.isDeclaration() || !is_pinned_(function)) return;
  const auto& library = analyses_.getResult<llvm::TargetLibraryAnalysis>(function);
  Pinned pinned{.function = &function};
  bool changed = false;
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = dyn_cast<llvm::CallBase>(&instruction);
    pinned.has_own_fma |= call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma;
    const Pin how = arithmetic_.pin_for(instruction, library);
    if (how == Pin::kDenyConstant) {
      instruction.replaceAllUsesWith(llvm::ConstantInt::getFalse(function.getContext()));
      instruction.eraseFromParent();
      continue;
    }
    if (how == Pin::kKeepScalar || fused_opcode(instruction)) {
      install_overlay(overlays_, function, analyses_);
    }
    if (how == Pin::kKeepScalar) overlays_->scalar_conversions = &arithmetic_;
    overlays_->fused |= how == Pin::kFuse;
    if (call == nullptr || (how != Pin::kFuse && how != Pin::kSeal)) continue;
    call->addFnAttr(llvm::Attribute::get(call->getContext(), kPinMark));
    if (how == Pin::kFuse) {
      call_instead(*call, llvm::Intrinsic::fma);
    } else {
      call->addFnAttr(llvm::Attribute::NoBuiltin);
      sealable_names_.insert(call->getCalledOperand()->getName().str());
    }
    changed = true;
  }
  if (changed) pinned_.push_back(pinned);
}

// The inliner folds calls as it copies them from a callee, whose own pins are off by then.
void Pins::seal_declarations(Module& module) {
  for (const std::string& name : sealable_names_) {
    Function* callee = module.getFunction(name);
    if (callee == nullptr || callee->hasFnAttribute(llvm::Attribute::NoBuiltin)) continue;
    callee->addFnAttr(llvm::Attribute::NoBuiltin);
    sealed_declarations_.emplace_back(callee);
  }
}

void Pins::before_pass(StringRef pass, const llvm::Any& unit) {
  if (only_runs_others(pass) || depth_++ > 0) return;
  overlays_->widens_singly = pass == llvm_pass::kLoopVectorizer;
  if (auto* module = unwrap<Module>(unit)) {
    for (Function& function : *module) pin(function);
    module_ = module;
  } else if (const auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit)) {
    // The others on cycles fold nothing.
    if (pass == llvm_pass::kInliner &&
        llvm::any_of(*cycle, [&](const auto& node) { return is_pinned_(node.getFunction()); })) {
      seal_declarations(*function_of(unit)->getParent());
    }
  } else if (Function* function = function_of(unit)) {
    pin(*function);
  }
}

void Pins::after_pass(StringRef pass) {
  if (only_runs_others(pass) || depth_ == 0) return;
  if (--depth_ > 0) return;
  if (module_ != nullptr && !pinned_.empty()) {
    for (Function& function : *module_) unpin(function, /*every_fma=*/false);
  } else {
    for (const Pinned& each : pinned_) {
      if (each.function) unpin(*llvm::cast<Function>(each.function), !each.has_own_fma);
    }
  }
  for (const llvm::WeakVH& callee : sealed_declarations_) {
    if (callee) llvm::cast<Function>(callee)->removeFnAttr(llvm::Attribute::NoBuiltin);
  }
  module_ = nullptr;
  forget();
  sealed_declarations_.clear();
}

void Pins::pin_for_good(Function& function) {
  if (!is_pinned_(function)) return;
  widen_narrow_conversions(function);
  pin(function);
  forget();
}

void Pins::forget() {
  overlays_->scalar_conversions = nullptr;
  overlays_->fused = false;
  pinned_.clear();
}

std::string unpinned_name(const llvm::CallBase& call) {
  const StringRef name = call.getCalledOperand()->getName();
  if (call.getIntrinsicID() != llvm::Intrinsic::fma || !call.hasFnAttr(kPinMark)) return name.str();
  return llvm::Intrinsic::getNameNoUnnamedTypes(llvm::Intrinsic::fmuladd, {call.getType()});
}

}  // namespace truecost::passes
