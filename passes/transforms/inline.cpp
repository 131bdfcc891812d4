// Steers the inliner through TTI. A knob belongs to the caller, and a site is one callee.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>

#include "models/plan/stack_frames.h"
#include "passes/analysis/features.h"
#include "passes/compat/summary_view.h"
#include "passes/counts/annotate.h"
#include "passes/plan/carried_plan.h"
#include "passes/transforms/registry.h"
#include "support/demangle.h"

namespace truecost::passes {
namespace {

std::string site_of(StringRef callee) { return "call:" + unpromoted(callee).str(); }

/// In C++ without scope, template arguments and parameters, which can fill pages.
std::string base_name(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return demangle(symbol);
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

/// The inliner works on a cycle of functions at once, so the caller changes as it runs.
class Inliner final : public Steering {
 public:
  explicit Inliner(const PassContext& context)
      : Steering(context),
        diverges_(context.checks_inlining),
        profile_(
            context.host.modules->getResult<llvm::ProfileSummaryAnalysis>(*function_.getParent())) {
    if (profile_.hasProfileSummary()) view_.emplace(profile_);
  }

  bool wants_remarks() override { return diverges_ || plan_.is_watching(); }

  bool consider_call(const Function& caller, const Function& callee) override {
    caller_ = &plan_.state_of(caller);
    callee_ = &callee;
    if (view_) view_->show(sight_for(caller, callee));
    const std::optional<int> most_locals = planned(knob::kInlineMostLocals, "");
    if (most_locals && std::cmp_greater(bytes_of_locals(callee), *most_locals)) return false;
    if (!diverges_) return true;
    // The bare compiler inlined neither, and to do so would cost the file its whole plan.
    const FunctionState& inlined = plan_.state_of(callee);
    return caller_->held ? inlined.held : !inlined.frozen;
  }

  int setting(KnobId knob, int llvm_value) override {
    if (caller_ == nullptr || knob->transform != transform_) return llvm_value;
    return bounded(planned(knob, ""), llvm_value, callee_);
  }

  int extra_inline_threshold(const llvm::CallBase& call) override {
    caller_ = &plan_.state_of(*call.getCaller());
    const std::string site = site_of(call.getCalledOperand()->getName());
    const std::optional<Features> features = describe_call(call);
    if (features && caller_->observed) {
      // Of several calls of one callee, one in a loop matters most.
      Features& logged = caller_->sites[site].features;
      if ((*features)[Feature::kDepth] >= logged[Feature::kDepth]) logged = *features;
    }
    const int extra = planned(knob::kInlineExtraThreshold, site, features).value_or(0);
    return bounded(extra + by_frequency(call), 0, call.getCalledFunction());
  }

  void on_remark(const Remark& remark) override {
    const std::optional<int> cost = remark_number(remark, "Cost");
    const std::optional<int> threshold = remark_number(remark, "Threshold");
    const std::string callee = remark_text(remark, "Callee").str();
    if (remark.getPassName() != "inline" || callee.empty()) return;
    FunctionState& caller = plan_.state_of(remark.getFunction());
    if (remark.isPassed()) caller.inlined.insert(callee);
    if (cost && threshold) {
      caller.inline_verdicts[callee] = {remark.isPassed(), *cost, *threshold};
    } else if (remark_text(remark, "Reason").contains("benefit")) {
      // It weighed the cycles that a hot call would save. Otherwise an attribute has decided.
      caller.inline_verdicts[callee] = {.inlined = remark.isPassed()};
    }
  }

 private:
  std::optional<int> planned(KnobId knob, std::string site, std::optional<Features> features = {}) {
    if (!caller_->sets(knob)) return std::nullopt;
    return planned_value(
        *caller_, knob, {.site = std::move(site), .hazards = caller_->early, .features = features});
  }

  std::optional<Features> describe_call(const llvm::CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() ||
        !(caller_->observed ||
          (caller_->sets(knob::kInlineExtraThreshold) && caller_->needs_features())))
      return std::nullopt;
    const auto [known, is_new] = callees_.try_emplace(callee);
    if (is_new) known->second = features_of(*callee, cost_tables());
    Features features = features_of(call, known->second);
    features[Feature::kCallerSize] = caller_size_;
    return features;
  }

  SummaryView::Sight sight_for(const Function& caller, const Function& callee) {
    using enum SummaryView::Sight;
    // The other half of a frame's room is for registers.
    const bool fits = bytes_of_locals(callee) < caller_->frame_room / 2;
    // To weigh cycles, LLVM leaves out the blocks with a count of 0, and our counts have none.
    if (plan_.is_counted()) {
      return caller.hasProfileData() && (option::unguarded || fits) ? kThresholdsOnly : kNothing;
    }
    return planned(knob::kInlineHotThreshold, "") ||
                   planned(knob::kInlineExtraThreshold, site_of(callee.getName()))
               ? kThresholdsOnly
               : kWhole;
  }

  /// What to add to LLVM's threshold, for the plan's for a hot or a rare call.
  int by_frequency(const llvm::CallBase& call) {
    if (!profile_.hasProfileSummary() ||
        (!caller_->sets(knob::kInlineHotThreshold) && !caller_->sets(knob::kInlineRareThreshold)))
      return 0;
    auto& frequencies =
        analyses_.getResult<llvm::BlockFrequencyAnalysis>(*const_cast<Function*>(call.getCaller()));
    if (profile_.isHotCallSite(call, &frequencies))
      return planned(knob::kInlineHotThreshold, "").value_or(kHotThreshold) - kHotThreshold;
    if (!plan_.is_counted() ||
        frequencies.getBlockProfileCount(call.getParent()).value_or(kRareCount) >= kRareCount)
      return 0;
    return planned(knob::kInlineRareThreshold, "").value_or(kUsualThreshold) - kUsualThreshold;
  }

  int bounded(std::optional<int> wanted, int llvm_value, const Function* callee) {
    if (!wanted) return llvm_value;
    const bool stays = callee != nullptr && !callee->isDeclaration() && !option::unguarded &&
                       bytes_of_locals(*callee) > kMostFrameGrowth;
    return stays ? std::min(*wanted, llvm_value) : *wanted;
  }

  // LLVM's, at -O3.
  static constexpr int kHotThreshold = 3000;
  static constexpr int kUsualThreshold = 250;

  /// Before this pass has inlined anything.
  int caller_size_ = static_cast<int>(function_.getInstructionCount());
  std::map<const Function*, Features> callees_;
  bool diverges_;
  llvm::ProfileSummaryInfo& profile_;
  std::optional<SummaryView> view_;
  const Function* callee_ = nullptr;
  FunctionState* caller_ = nullptr;
};

/// Which calls are worth a trial is clear only in the final code.
class InlineOffers final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    if (!state_.watched) return;
    offer_remaining_calls();
    offer_less();
    offer_to_callers();
    if (function_.hasProfileData() && !state_.inline_verdicts.empty()) offer_by_frequency();
  }

 private:
  int extra_in_force(FunctionState& caller, const CodeArea& area) const {
    return planned_value(caller, knob::kInlineExtraThreshold, area).value_or(0);
  }

  /// LLVM stops counting once the cost passes the threshold, so the cost is only a lower bound.
  OptionDraft more(FunctionState& caller, const CodeArea& area,
                   const InlineVerdict& verdict) const {
    const int current = extra_in_force(caller, area);
    const int shortfall = verdict.cost - verdict.threshold;
    return {.knob = knob::kInlineExtraThreshold,
            .current = current,
            .flipping_values = {std::min(current + shortfall + 3000, 10000)}};
  }

  void offer_remaining_calls() {
    std::map<std::string, double> shares;
    for (const Instruction& instruction : llvm::instructions(function_)) {
      const auto* call = dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      const std::string callee = call->getCalledOperand()->getName().str();
      if (!state_.inline_verdicts.contains(callee)) continue;
      shares[callee] = std::max(shares[callee], weights().share_around(*call->getParent()));
      note_lines(site_of(callee), instruction, instruction.getDebugLoc());
    }
    CodeArea all{.hazards = state_.early, .weight = 0};
    for (const auto& [callee, share] : shares) {
      const CodeArea area{.site = site_of(callee), .hazards = state_.early, .weight = share};
      offer(area, more(state_, area, state_.inline_verdicts[callee]));
      all.weight = std::max(all.weight, share);
    }
    if (shares.size() > 1) {
      offer(all, {.knob = knob::kInlineExtraThreshold,
                  .current = extra_in_force(state_, all),
                  .flipping_values = {500, 3000}});
    }
  }

  void offer_by_frequency() {
    const CodeArea all{.hazards = state_.early};
    offer(all,
          {.knob = knob::kInlineHotThreshold, .current = value(knob::kInlineHotThreshold, all)});
    // Under the user's profile, LLVM takes rare calls as cold already.
    if (!plan_.is_counted()) return;
    offer(all,
          {.knob = knob::kInlineRareThreshold, .current = value(knob::kInlineRareThreshold, all)});
  }

  void offer_less() {
    const CodeArea all{.hazards = state_.early};
    for (const auto& [callee, verdict] : state_.inline_verdicts) {
      decide({.site = site_of(callee),
              .fired = verdict.inlined,
              .summary = (verdict.inlined ? "inlined " : "kept the call of ") + base_name(callee),
              .predicted_cost = verdict.cost});
      if (!verdict.inlined) continue;
      if (verdict.cost < kOnlyCallCost) {
        offer(all, {.knob = knob::kInlineMostLocals});
        offer(all, {.knob = knob::kInlineLastCallBonus, .flipping_values = {0}});
      } else if (verdict.cost > kSmallCallee) {
        offer(all, {.knob = knob::kInlineExtraThreshold,
                    .current = extra_in_force(state_, all),
                    .relevance = 0.2,
                    .flipping_values = {-200}});
      }
    }
  }

  /// A function that is short and hot loses its time to being called.
  void offer_to_callers() {
    llvm::SetVector<FunctionState*> callers;
    for (const llvm::User* user : function_.users()) {
      const auto* call = dyn_cast<llvm::CallBase>(user);
      if (call == nullptr || call->getCalledOperand() != &function_) continue;
      callers.insert(&plan_.state_of(*call->getCaller()));
    }
    for (FunctionState* caller : callers) {
      const auto verdict = caller->inline_verdicts.find(function_.getName().str());
      if (verdict == caller->inline_verdicts.end()) continue;
      // Of a library's many entry points, most never ran.
      if (!caller->watched && callers.size() > kFewCallers) continue;
      const CodeArea area{.site = site_of(state_.name),
                          .hazards = caller->early,
                          .weight = weights().loops().empty() ? 0.6 : 0.25};
      if (auto option = make_option(*caller, area, more(*caller, area, verdict->second))) {
        state_.options.push_back(std::move(*option));
      }
    }
  }

  static constexpr std::size_t kFewCallers = 2;
  // Only the bonus for a static function's one call takes a cost this low.
  static constexpr int kOnlyCallCost = -5000;
  static constexpr int kSmallCallee = 75;
};

}  // namespace

const SteeringMaker kInliner = make_steering<Inliner>;
const SteeringMaker kInlineOffers = make_steering<InlineOffers>;

}  // namespace truecost::passes
