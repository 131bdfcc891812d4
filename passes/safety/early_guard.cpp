#include "passes/safety/early_guard.h"

#include <llvm/IR/InstIterator.h>

#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

/// The link optimizes these by a summary of the whole program, which no plugin is shown.
bool has_type_tests(const Module& module) {
  return llvm::any_of(module, [](const Function& function) {
    return function.isIntrinsic() && function.getName().contains(".type.");
  });
}

bool passes_reals_on(const Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic &&
           llvm::any_of(call->args(),
                        [](const auto& use) { return use->getType()->isFPOrFPVectorTy(); });
  });
}

}  // namespace

std::optional<bool> EarlyGuard::set_hazards(const Module& module) {
  const Freedom& freedom = plan_.freedom();
  bool planned = false;
  bool consent = false;
  for (FunctionState& function : plan_.functions()) {
    function.early = {.inexact = freedom.is_inexact()};
    // A rehearsal doubles the time of a compile, which is too much for what a model only expects.
    llvm::erase_if(function.overrides, [&](const Override* entry) {
      return freedom.any() && entry->knob->acts_early && !entry->when.empty();
    });
    for (const Override* entry : function.overrides) {
      // Full LTO has no point after its inliner at which twins could be made.
      const bool early = plan_.stage() == Stage::kFullLink ? !entry->knob->keeps_operations
                                                           : entry->knob->acts_early;
      planned |= early;
      consent |= early && entry->fp_as_flags_allow;
    }
  }
  // All code that may end up beside a question to the optimizer can change its answer.
  const auto asks = [](const FunctionState& function) { return function.freedom.asks_optimizer; };
  const Functions hosts = reachable(plan_.functions_that(asks), &FunctionState::callers);
  for (FunctionState* function : reachable(hosts, &FunctionState::callees)) {
    function->early.unproven = true;
  }
  if (!freedom.any() || consent || !host_.pipeline ||
      (is_link(plan_.stage()) && has_type_tests(module))) {
    return std::nullopt;
  }
  return planned;
}

void EarlyGuard::judge(Module& module, bool offers) {
  const std::optional<bool> planned = set_hazards(module);
  if (!planned) return;
  certificate_ = stored_.certificate();
  if (*planned || (offers && !certificate_)) rehearsal_.emplace(host_, module);
  if (rehearsal_ && !certificate_) {
    certificate_ = certify(module);
    stored_.keep(*certificate_);
  }
  diverges_ = *planned;
  if (certificate_) adopt_certificate(module);
}

void EarlyGuard::judge_again(const Module& module) {
  const std::optional<bool> planned = set_hazards(module);
  diverges_ = certificate_ && planned.value_or(false);
  if (certificate_ && planned) adopt_certificate(module);
}

Certificate EarlyGuard::certify(Module& module) {
  const auto is_free = [](const FunctionState& function) { return function.freedom.any(); };
  const Functions reach_freedom = reachable(plan_.functions_that(is_free), &FunctionState::callers);
  llvm::StringSet<> open;
  for (const Function& function : own_functions(module)) {
    FunctionState& state = plan_.state_of(function);
    // What another file makes of its own copy cannot be rehearsed here.
    const bool foreign = function.hasAvailableExternallyLinkage() &&
                         (reach_freedom.contains(&state) || passes_reals_on(function));
    if (foreign || state.freedom.is_open_to_inlining() || state.freedom.asks_size) {
      open.insert(function.getName());
    }
  }
  const Rehearsed bare = rehearsal_->bare();
  if (!plan_.freedom().pinnable && !plan_.freedom().asks_optimizer)
    return Certificate::from(bare, bare, std::move(open));
  const Rehearsed pinned = rehearsal_->pinned(plan_.arithmetic());
  return Certificate::from(bare, pinned, std::move(open));
}

void EarlyGuard::adopt_certificate(const Module& module) {
  // A function that a pass has made is judged with the one that it was made from.
  for (const StringRef name : certificate_->held.keys()) {
    FunctionState* function = plan_.origin_of(name);
    if (function == nullptr) continue;
    function->held = true;
    function->frozen |= certificate_->frozen.contains(name);
  }
  for (const Function& function : own_functions(module)) {
    FunctionState& state = plan_.state_of(function);
    if (!state.held) state.early = {};
    state.early.unproven |= state.held && !state.early.inexact;
    state.pinned = diverges_ && !state.frozen;
  }
}

bool EarlyGuard::held(const Function& function, const Function& body) {
  const Functions parts = plan_.with_inlined(plan_.state_of(function));
  return llvm::none_of(parts, std::mem_fn(&FunctionState::frozen)) ||
         certificate_->bare.lookup(function.getName()) == code_hash(body);
}

void EarlyGuard::make_bare(Module& module) {
  rehearsal_->make_bare(module);
  diverges_ = false;
  for (FunctionState& function : plan_.functions()) {
    function.refused.merge(function.applied);
    function.applied.clear();
    function.late = function.early = {.unproven = true};
    function.near_plan = function.pinned = false;
  }
}

void EarlyGuard::keep_own_copy(Function& function) const {
  // The bare code inlined it everywhere.
  if (diverges_ && function.hasLinkOnceODRLinkage() && !function.hasAddressTaken() &&
      !certificate_->bare.contains(function.getName())) {
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }
}

}  // namespace truecost::passes
