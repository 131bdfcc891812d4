#include "passes/safety/guard.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "passes/ir_unit.h"
#include "passes/llvm_options.h"
#include "passes/safety/contraction.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

constexpr llvm::StringLiteral kTunedBody = "truecost.tuned";

llvm::cl::opt<bool> unguarded("truecost-unguarded", llvm::cl::Hidden,
                              llvm::cl::desc("For tests: let a plan change results"));

bool changes_operations(const Override* entry) { return !entry->knob->keeps_operations; }

bool has_consent(const FunctionState& function) {
  return llvm::any_of(function.overrides,
                      [](const auto* entry) { return entry->fp_as_flags_allow; });
}

/// The link optimizes these by a summary of the whole program, which no plugin is shown.
bool has_type_tests(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return function.isIntrinsic() && function.getName().contains(".type.");
  });
}

bool passes_reals_on(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic &&
           llvm::any_of(call->args(),
                        [](const auto& use) { return use->getType()->isFPOrFPVectorTy(); });
  });
}

}  // namespace

bool is_unguarded() { return unguarded; }

Guard::Guard(Unit& unit, llvm::Module& module, Host& host, std::shared_ptr<Overlays> overlays,
             const std::string& certificates, bool offers)
    : unit_(unit),
      host_(host),
      offers_(offers && unit.is_watching()),
      stored_(certificates.empty() ? "" : certificates + '/' + unit.source_digest()),
      pins_(unit.arithmetic(), *host.analyses, std::move(overlays),
            [this](const llvm::Function& function) { return is_pinned(function); }) {
  if (is_before_link(unit.stage()) || is_unguarded()) return;
  judge_early_knobs(module);
  if (is_link(unit.stage())) {
    adopt_tuned_bodies(module);
    llvm::for_each(module, assume_masks);
  }
  const Functions all = unit.functions_that([](const auto&) { return true; });
  const bool moves_code = llvm::any_of(all, [](const FunctionState* function) {
    return function->near_plan || llvm::any_of(function->overrides, [&](const Override* entry) {
             return entry->knob->acts_early &&
                    !function->early.forbid(*entry->knob, entry->fp_as_flags_allow);
           });
  });
  // To inline a static function in one place can decide whether it is inlined in any other.
  for (FunctionState* function : all) function->near_plan = moves_code && !function->held;
}

// Full LTO has no point after its inliner at which twins could be made.
bool Guard::acts_early(const Override& entry) const {
  return unit_.stage() == Stage::kFullLink ? changes_operations(&entry) : entry.knob->acts_early;
}

void Guard::judge_early_knobs(llvm::Module& module) {
  const Freedom& freedom = unit_.freedom();
  bool planned = false;
  bool consent = false;
  for (FunctionState* function : unit_.functions_that([](const auto&) { return true; })) {
    function->early = {.inexact = freedom.pinnable || freedom.is_open_to_inlining()};
    for (const Override* entry : function->overrides) {
      planned |= acts_early(*entry);
      consent |= acts_early(*entry) && entry->fp_as_flags_allow;
    }
  }
  const auto asks = [](const FunctionState& function) { return function.freedom.asks_optimizer; };
  for (FunctionState* function : neighbours_of(unit_.functions_that(asks))) {
    function->early.unproven = true;
  }
  if (!freedom.any() || consent || !host_.pipeline ||
      (is_link(unit_.stage()) && has_type_tests(module))) {
    return;
  }

  certificate_ = stored_.certificate();
  if (planned || (offers_ && !certificate_)) rehearsal_.emplace(host_, module);
  if (rehearsal_ && !certificate_) {
    certificate_ = certify(module);
    stored_.keep(*certificate_);
  }
  diverges_ = planned;
  if (certificate_) adopt_certificate(module);
}

Certificate Guard::certify(llvm::Module& module) {
  const Functions reach_freedom =
      callers_of(unit_.functions_that([](const auto& function) { return function.freedom.any(); }));
  llvm::StringSet<> open;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() || is_twin(function)) continue;
    FunctionState& state = unit_.state_of(function);
    // What another file makes of its own copy cannot be rehearsed here.
    const bool foreign = function.hasAvailableExternallyLinkage() &&
                         (reach_freedom.contains(&state) || passes_reals_on(function));
    if (foreign || state.freedom.is_open_to_inlining() || state.freedom.asks_size) {
      open.insert(function.getName());
    }
  }
  const Rehearsed bare = rehearsal_->bare();
  if (!unit_.freedom().pinnable && !unit_.freedom().asks_optimizer)
    return Certificate::from(bare, bare, std::move(open));
  const Rehearsed pinned = rehearsal_->pinned(unit_.arithmetic());
  return Certificate::from(bare, pinned, std::move(open));
}

void Guard::adopt_certificate(const llvm::Module& module) {
  // A function that a pass has made is judged with the one that it was made from.
  for (const llvm::StringRef name : certificate_->held.keys()) {
    FunctionState* function = unit_.origin_of(name);
    if (function == nullptr) continue;
    function->held = true;
    function->frozen |= certificate_->frozen.contains(name);
  }
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() || is_twin(function)) continue;
    FunctionState& state = unit_.state_of(function);
    if (!state.held) state.early = {};
    state.early.unproven |= state.held && !state.early.inexact;
    state.pinned = diverges_ && !state.frozen;
  }
}

void Guard::adopt_tuned_bodies(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::MDNode* note = function.getMetadata(kTunedBody);
    auto* tuned = note == nullptr
                      ? nullptr
                      : llvm::mdconst::dyn_extract_or_null<llvm::Function>(note->getOperand(0));
    if (tuned == nullptr || function.isDeclaration() || tuned->isDeclaration()) continue;
    FunctionState& state = unit_.state_of(function);
    const auto refused = [&](const Override* entry) {
      return entry->layer != Layer::kModel && !state.may_apply(*entry, state.early);
    };
    if (llvm::count_if(state.overrides, refused) > 0) continue;
    swap_bodies(function, *tuned);
    state.near_plan = true;
  }
}

bool Guard::is_pinned(const llvm::Function& function) {
  if (is_twin(function)) return pinned_twins_.contains(&function);
  return !undone_ && unit_.state_of(function).pinned;
}

bool Guard::is_changed(const FunctionState& function) const {
  return !undone_ && !is_unguarded() &&
         (function.near_plan || llvm::any_of(function.applied, changes_operations));
}

Freedom Guard::freedom_of(llvm::Function& function) {
  return unit_.arithmetic().freedom_of(
      function, host_.analyses->getResult<llvm::TargetLibraryAnalysis>(function));
}

void Guard::before_pass(llvm::StringRef pass, const llvm::Any& unit) {
  llvm::Function* function = function_of(unit);
  const bool twin = function != nullptr && is_twin(*function);
  if (!twin) {
    muted_.reset();
  } else if (!muted_) {
    muted_.emplace(function->getContext());
  }
  if (function != nullptr && !twin)
    masks_.before_pass(pass, unit, is_changed(unit_.state_of(*function)));
  pins_.before_pass(pass, unit);
}

void Guard::after_pass(llvm::StringRef pass) {
  pins_.after_pass(pass);
  masks_.after_pass(pass);
  if (pass != "GlobalDCEPass") return;
  // Only metadata names them, so a link without the plugin drops them before it optimizes.
  for (llvm::Function* carrier : std::exchange(carriers_, {})) {
    carrier->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void Guard::prepare(llvm::Function& function) {
  FunctionState& state = unit_.state_of(function);
  const bool planned = llvm::any_of(state.overrides, changes_operations);
  const bool offered = offers_ && state.watched;
  if ((!planned && !offered) || function.isDeclarationForLinker() || is_unguarded()) return;
  const bool carried = planned && unit_.stage() == Stage::kBeforeFullLink;
  // A table of labels names the blocks of one body. A branch on a mask is the bare compiler's, but
  // its vectorizer may take it out again where a plan would not.
  if (branches_on_mask(function) || (carried && llvm::any_of(function, [](const auto& block) {
                                       return block.hasAddressTaken();
                                     }))) {
    state.late = {.unproven = true};
    return;
  }
  const Freedom freedom = freedom_of(function);
  const bool consent = has_consent(state);
  Twins twins;
  const bool fixes = host_.machine != nullptr && !unit_.arithmetic().fuses_freely() &&
                     unit_.stage() != Stage::kBeforeFullLink;
  if (!freedom.unpinnable && !freedom.contracts() &&
      (!freedom.pinnable || (certificate_ && !state.frozen))) {
    state.late = Hazards();
    state.pinned |= freedom.pinnable && planned && !consent;
  } else if (freedom.unpinnable || (freedom.contracts() && !fixes) || (consent && !offered)) {
    state.late = {.inexact = true};
  } else {
    twins.verdict_name = to_hex(hash_text(function.getName()) + code_hash(function));
    twins.contracts = freedom.contracts();
    twins.verdict = stored_.verdict(twins.verdict_name);
    if (!twins.verdict) {
      twins.pinned = &make_twin(function, "pinned");
      if (twins.contracts) fix_contraction(*twins.pinned);
      pinned_twins_.insert(twins.pinned);
    }
  }
  if (twins.pinned != nullptr || carried || (planned && diverges_ && state.frozen)) {
    twins.bare = &make_twin(function, "bare");
  }
  twins_[&function] = twins;
}

bool Guard::are_alike(const Twins& twins) const {
  if (trusts_narrow_conversion(*twins.bare)) return false;
  if (!twins.contracts) return code_hash(*twins.bare) == code_hash(*twins.pinned);
  const std::optional<Hash> bare = machine_code_hash(*twins.bare, *host_.machine);
  return bare && bare == machine_code_hash(*twins.pinned, *host_.machine);
}

void Guard::settle(llvm::Function& function) {
  FunctionState& state = unit_.state_of(function);
  if (state.late) return;
  Twins twins = twins_.lookup(&function);
  if (twins.pinned != nullptr) {
    twins.verdict = are_alike(twins);
    stored_.keep(twins.verdict_name, *twins.verdict);
  }
  if (unit_.stage() == Stage::kFullLink) {
    state.late = state.early;
    state.late->unproven |= branches_on_mask(function);
  } else if (!twins.verdict) {
    const Freedom freedom = freedom_of(function);
    state.late = {.inexact = freedom.pinnable || freedom.unpinnable || freedom.contracts()};
  } else {
    state.late = {.inexact = !*twins.verdict};
    state.pinned =
        *twins.verdict && !has_consent(state) && llvm::any_of(state.overrides, changes_operations);
    if (!state.pinned || !twins.contracts) return;
    fix_contraction(function);
    host_.analyses->invalidate(function, llvm::PreservedAnalyses::none());
  }
}

bool Guard::held(llvm::Module& module) {
  if (!diverges_) return true;
  return llvm::all_of(module, [this](llvm::Function& function) {
    if (function.isDeclaration() || is_twin(function)) return true;
    const auto parts = unit_.with_inlined(unit_.state_of(function));
    if (llvm::none_of(parts, [](const FunctionState* part) { return part->frozen; })) return true;
    // Its own late knobs have a certificate of their own.
    const llvm::Function* twin = twins_.lookup(&function).bare;
    return certificate_->bare.lookup(function.getName()) ==
           code_hash(twin == nullptr ? function : *twin);
  });
}

void Guard::make_bare(llvm::Module& module) {
  remove_twins();
  rehearsal_->make_bare(module);
  undone_ = true;
  for (FunctionState* function : unit_.functions_that([](const auto&) { return true; })) {
    function->refused.merge(function->applied);
    function->applied.clear();
    function->early = {.unproven = true};
    function->late = function->early;
  }
}

void Guard::remove_twins() {
  for (const auto& [function, twins] : twins_.takeVector()) {
    if (twins.pinned != nullptr) erase_twin(*twins.pinned, *host_.analyses);
    if (twins.bare == nullptr) continue;
    if (unit_.stage() != Stage::kBeforeFullLink || !is_changed(unit_.state_of(*function))) {
      erase_twin(*twins.bare, *host_.analyses);
      continue;
    }
    // The object holds the bare code, since only the link can tell whether the other is safe.
    mark_new_choices(*function);
    swap_bodies(*function, *twins.bare);
    twins.bare->setLinkage(llvm::GlobalValue::ExternalLinkage);
    function->setMetadata(kTunedBody, llvm::MDTuple::get(function->getContext(),
                                                         llvm::ValueAsMetadata::get(twins.bare)));
    carriers_.push_back(twins.bare);
    for (llvm::Function* each : {function, twins.bare})
      host_.analyses->clear(*each, each->getName());
  }
  pinned_twins_.clear();
}

void Guard::secure(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || is_twin(function)) continue;
    FunctionState& state = unit_.state_of(function);
    if (is_before_link(unit_.stage())) {
      mark_new_choices(function);
    } else {
      if (is_changed(state)) restore_masks(function);
      pins_.pin_for_good(function);
    }
    state.pinned = false;
    // The bare code inlined it everywhere. Another file's copy was not rehearsed.
    if (diverges_ && !undone_ && function.hasLinkOnceODRLinkage() && !function.hasAddressTaken() &&
        !certificate_->bare.contains(function.getName())) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
      function.setComdat(nullptr);
    }
  }
}

}  // namespace truecost::passes
