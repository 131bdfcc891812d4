#include "passes/safety/late_guard.h"

#include "passes/safety/contraction.h"
#include "passes/safety/masks.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kTunedBody = "truecost.tuned";

bool has_consent(const FunctionState& function) {
  return llvm::any_of(function.overrides,
                      [](const auto* entry) { return entry->fp_as_flags_allow; });
}

}  // namespace

void LateGuard::prepare(Function& function, const EarlyGuard& early) {
  FunctionState& state = plan_.state_of(function);
  const bool planned = state.plans_operations();
  const bool offered = offers_ && state.watched;
  if ((!planned && !offered) || function.isDeclarationForLinker() || option::unguarded) return;
  const bool carried = planned && plan_.stage() == Stage::kBeforeFullLink;
  // A branch on a mask is the bare compiler's, but its vectorizer may take it out again where a
  // plan would not.
  if (branches_on_mask(function) || (carried && has_label_table(function))) {
    state.late = {.unproven = true};
    return;
  }
  const Freedom freedom = plan_.arithmetic().freedom_of(function, *host_.analyses);
  const bool consent = has_consent(state);
  Twins twins;
  const bool fixes = host_.machine != nullptr && !plan_.arithmetic().fuses_freely() &&
                     plan_.stage() != Stage::kBeforeFullLink;
  if (!freedom.unpinnable && !freedom.contracts() &&
      (!freedom.pinnable || (early.has_certificate() && !state.frozen))) {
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
  if (twins.pinned != nullptr || carried || (planned && early.diverges() && state.frozen)) {
    twins.bare = &make_twin(function, "bare");
  }
  twins_[&function] = twins;
}

bool LateGuard::are_alike(const Twins& twins) const {
  if (trusts_narrow_conversion(*twins.bare)) return false;
  if (!twins.contracts) return code_hash(*twins.bare) == code_hash(*twins.pinned);
  const std::optional<Hash> bare = machine_code_hash(*twins.bare, *host_.machine);
  return bare && bare == machine_code_hash(*twins.pinned, *host_.machine);
}

void LateGuard::settle(Function& function) {
  FunctionState& state = plan_.state_of(function);
  if (state.late) return;
  Twins twins = twins_.lookup(&function);
  if (twins.pinned != nullptr) {
    twins.verdict = are_alike(twins);
    stored_.keep(twins.verdict_name, *twins.verdict);
  }
  if (plan_.stage() == Stage::kFullLink) {
    state.late = state.early;
    state.late->unproven |= branches_on_mask(function);
  } else if (!twins.verdict) {
    const Freedom freedom = plan_.arithmetic().freedom_of(function, *host_.analyses);
    state.late = {.inexact = freedom.pinnable || freedom.unpinnable || freedom.contracts()};
  } else {
    state.late = {.inexact = !*twins.verdict};
    state.pinned = *twins.verdict && !has_consent(state) && state.plans_operations();
    if (!state.pinned || !twins.contracts) return;
    fix_contraction(function);
    host_.analyses->invalidate(function, llvm::PreservedAnalyses::none());
  }
}

void LateGuard::remove_twins() {
  for (const auto& [function, twins] : twins_.takeVector()) {
    if (twins.pinned != nullptr) erase_twin(*twins.pinned, *host_.analyses);
    if (twins.bare == nullptr) continue;
    if (plan_.stage() != Stage::kBeforeFullLink || !plan_.state_of(*function).is_changed()) {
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
    for (Function* each : {function, twins.bare}) host_.analyses->clear(*each, each->getName());
  }
  pinned_twins_.clear();
}

void LateGuard::hide_carriers() {
  // Only metadata names them, so a link without the plugin drops them before it optimizes.
  for (Function* carrier : std::exchange(carriers_, {})) {
    carrier->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void LateGuard::adopt_tuned_bodies(Module& module) {
  for (Function& function : module) {
    const llvm::MDNode* note = function.getMetadata(kTunedBody);
    auto* tuned = note == nullptr
                      ? nullptr
                      : llvm::mdconst::dyn_extract_or_null<Function>(note->getOperand(0));
    if (tuned == nullptr || function.isDeclaration() || tuned->isDeclaration()) continue;
    FunctionState& state = plan_.state_of(function);
    const auto refused = [&](const Override* entry) {
      return entry->layer != Layer::kModel && !state.may_apply(*entry, state.early);
    };
    if (llvm::count_if(state.overrides, refused) > 0) continue;
    swap_bodies(function, *tuned);
    state.near_plan = true;
  }
}

}  // namespace truecost::passes
