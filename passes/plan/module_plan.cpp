#include "passes/plan/module_plan.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/TargetMachine.h>

#include "passes/compat/flang.h"
#include "passes/counts/sites.h"
#include "passes/plan/file_knobs.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

/// A link's module holds functions of many files, each with the names that it had there.
void replace_carried(const PlanFile& plan, FunctionState& function) {
  const auto is_own = [](const Override* entry) {
    return entry->layer == Layer::kFunction && entry->counts.empty();
  };
  llvm::erase_if(function.overrides, is_own);
  auto place = function.overrides.begin();
  for (const Override& entry : plan.overrides) {
    if (is_own(&entry) && applies(entry, function.unit, function.name, function.fingerprint))
      place = function.overrides.insert(place, &entry) + 1;
  }
}

}  // namespace

ModulePlan::ModulePlan(const PlanFile& plan, Module& module, const Host& host, bool logging,
                       Stage stage)
    : watch_(plan.watch),
      source_(source_of(module)),
      unit_(as_utf8(llvm::sys::path::filename(source_))),
      watching_(logging && (is_link(stage) || !plan.watch.empty())),
      stage_(stage),
      matcher_(plan, module, unit_),
      active_(is_link(stage) ? llvm::any_of(module, carries_plan) : watching_ || !matcher_.empty()),
      identifies_code_(!is_link(stage) && (logging || matcher_.names_functions())) {
  if (!active_ && !logging) return;
  arithmetic_.emplace(module, host.machine != nullptr &&
                                  host.machine->Options.AllowFPOpFusion == llvm::FPOpFusion::Fast);
  if (!active_ && is_link(stage)) return;
  for (Function& function : own_functions(module)) {
    FunctionState& state = add(function);
    if (!active_) continue;
    state.freedom = arithmetic_->freedom_of(function, *host.analyses);
    freedom_ |= state.freedom;
  }
  for (const Function& function : own_functions(module)) link_callees(function);
  if (active_)
    file_options_ = offer_file_knobs(module, unit_, freedom_, stage == Stage::kOnly, matcher_);
  if (is_link(stage)) return;

  unsafe_file_override_ = find_unsafe(matcher_.for_file(), file_options_);
  for (FunctionState& state : functions()) {
    if (logging || matcher_.names(state.name)) state.fingerprint = fingerprint_of(state);
    match_overrides(state);
  }
  if (stage == Stage::kOnly) match_counts(module);
  const Functions watched = functions_that(std::mem_fn(&FunctionState::watched));
  for (FunctionState* state : reachable(watched, &FunctionState::callees)) state->observed = true;
}

void ModulePlan::match_counts(Module& module) {
  if (!identifies_code_) return;
  for (Function& function : own_functions(module)) {
    FunctionState& state = state_of(function);
    if (!watching_ && !matcher_.has_counts(state.name)) continue;
    state.counts_fingerprint = counts_fingerprint(state.own_hash.without_lines, function);
    if (const Override* counts = matcher_.match_counts(state))
      (stage_ == Stage::kOnly ? state.overrides : state.carried).push_back(counts);
  }
}

void ModulePlan::replace_overrides(const PlanFile& plan, const Module& module) {
  if (is_link(stage_)) {
    for (FunctionState& state : functions()) replace_carried(plan, state);
    return;
  }
  matcher_ = OverrideMatcher(plan, module, unit_);
  for (FunctionState& state : functions()) {
    llvm::erase_if(state.overrides, [](const Override* entry) { return entry->counts.empty(); });
    match_overrides(state);
  }
}

FunctionState& ModulePlan::add(const Function& function) {
  FunctionState& state = functions_[function.getName()];
  state.name = function.getName();
  const bool shared = function.hasLinkOnceLinkage() || function.hasWeakODRLinkage() ||
                      function.hasAvailableExternallyLinkage();
  state.is_imported = is_link(stage_) && function.hasAvailableExternallyLinkage();
  if (!shared) state.unit = unit_;
  if (identifies_code_) state.own_hash = source_hash(function);
  // A model is measured for speed.
  if (!function.hasOptSize() && !function.hasOptNone()) state.isa = isa_names_.of(function);
  state.watched = state.observed =
      llvm::is_contained(watch_, "*") || llvm::is_contained(watch_, state.name);
  if (is_link(stage_)) carried_.take_over(function, state);
  if (!watching_) state.watched = state.observed = false;
  return state;
}

void ModulePlan::link_callees(const Function& function) {
  Functions callees;
  // Any mention counts: a function that is passed as an argument may be called directly later.
  llvm::SetVector<const llvm::User*> users;
  for (const Instruction& instruction : llvm::instructions(function)) {
    users.insert(&instruction);
  }
  for (std::size_t next = 0; next < users.size(); ++next) {
    for (const Value* operand : users[next]->operand_values()) {
      if (const auto* callee = dyn_cast<Function>(operand)) {
        if (callee->isDeclaration() || callee->hasFnAttribute(llvm::Attribute::NoInline)) continue;
        callees.insert(&functions_[callee->getName()]);
      } else if (isa<llvm::GlobalValue, llvm::ConstantExpr, llvm::ConstantAggregate>(operand)) {
        users.insert(llvm::cast<llvm::User>(operand));
      }
    }
  }
  FunctionState& caller = functions_[function.getName()];
  caller.callees.assign(callees.begin(), callees.end());
  for (FunctionState* callee : callees) callee->callers.push_back(&caller);
}

void ModulePlan::match_overrides(FunctionState& function) {
  matcher_.match(function);
  if (stage_ == Stage::kOnly) return;
  function.carried = function.overrides;
  // A model would have every function carry a second body to the link.
  llvm::erase_if(function.overrides, [this](const Override* entry) {
    return stage_ == Stage::kBeforeThinLink || entry->layer == Layer::kModel;
  });
}

FunctionState& ModulePlan::state_of(const Function& function) {
  const StringRef name = function.getName();
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;

  FunctionState* parent = origin_of(name);
  FunctionState& state = add(function);
  state.frozen = parent == nullptr || parent->frozen;
  if (parent != nullptr) {
    state.callees = state.callers = {parent};
    const Hash suffix = hash_text(name.drop_front(parent->name.size()));
    state.own_hash = {suffix, suffix};
    state.early = parent->early;
    state.pinned = parent->pinned;
    state.near_plan = parent->near_plan;
  }
  if (is_link(stage_)) return state;
  state.fingerprint = fingerprint_of(state);
  match_overrides(state);
  return state;
}

FunctionState* ModulePlan::origin_of(StringRef name) {
  auto origin = functions_.find(name);
  while (origin == functions_.end() && name.contains('.')) {
    name = name.rsplit('.').first;
    origin = functions_.find(name);
  }
  return origin == functions_.end() ? nullptr : &origin->second;
}

Functions ModulePlan::functions_that(llvm::function_ref<bool(const FunctionState&)> condition) {
  Functions found;
  for (FunctionState& state : functions()) {
    if (condition(state)) found.insert(&state);
  }
  return found;
}

Functions ModulePlan::with_inlined(FunctionState& function) {
  Functions parts;
  parts.insert(&function);
  for (std::size_t next = 0; next < parts.size(); ++next) {
    for (const std::string& callee : parts[next]->inlined) {
      if (FunctionState* state = origin_of(callee)) parts.insert(state);
    }
  }
  return parts;
}

std::string ModulePlan::source_digest() const {
  Hash sum = hash_text(source_);
  for (const auto& [name, state] : functions_)
    sum += hash_text(name.str() + to_hex(state.own_hash.exact));
  return to_hex(sum);
}

}  // namespace truecost::passes
