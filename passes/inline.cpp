// Steers the inliner through TTI. A knob belongs to the caller, and a site is one callee.
#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>

#include "models/plan/stack_frames.h"
#include "passes/carried_plan.h"
#include "passes/steering.h"

namespace truecost::passes {
namespace {

constexpr std::string_view kExtraThreshold = "inline.extra-threshold";

std::string site_of(llvm::StringRef callee) { return "call:" + unpromoted(callee).str(); }

/// Without scope, template arguments and parameters, which can fill pages.
std::string base_name(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

bool has_large_locals(const llvm::Function& function) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local == nullptr) continue;
    bytes += local->getAllocationSize(function.getDataLayout())
                 .value_or(llvm::TypeSize::getZero())
                 .getKnownMinValue();
  }
  return bytes > kMostFrameGrowth;
}

/// The inliner works on a cycle of functions at once, so the caller changes as it runs.
class Inliner final : public Steering {
 public:
  Inliner(const Target& target, bool checked)
      : Steering(target, "inline"), needs_remarks_(checked || target.unit.is_watching()) {}

  bool wants_remarks() const override { return needs_remarks_; }

  void consider_call(const llvm::Function& caller, const llvm::Function& callee) override {
    caller_ = &target_.unit.state_of(caller);
    callee_ = &callee;
  }

  int setting(std::string_view knob, int llvm_value) override {
    if (caller_ == nullptr || !knob.starts_with("inline.")) return llvm_value;
    return bounded(planned(knob, ""), llvm_value, callee_);
  }

  int extra_inline_threshold(const llvm::CallBase& call) override {
    caller_ = &target_.unit.state_of(*call.getCaller());
    return bounded(planned(kExtraThreshold, site_of(call.getCalledOperand()->getName())), 0,
                   call.getCalledFunction());
  }

  void on_remark(const Remark& remark) override {
    const std::optional<int> cost = remark_number(remark, "Cost");
    const std::optional<int> threshold = remark_number(remark, "Threshold");
    const std::string callee = remark_text(remark, "Callee").str();
    if (remark.getPassName() != "inline" || callee.empty()) return;
    FunctionState& caller = target_.unit.state_of(remark.getFunction());
    if (remark.isPassed()) caller.inlined.insert(callee);
    // An attribute decided, and no threshold can change that.
    if (!cost || !threshold) return;
    InlineVerdict& verdict = caller.inline_verdicts[callee];
    verdict = {.inlined = remark.isPassed(), .cost = *cost, .threshold = *threshold};
  }

 private:
  std::optional<int> planned(std::string_view knob, std::string site) {
    if (!caller_->sets(knob)) return std::nullopt;
    return planned_value(*caller_, knob, {.site = std::move(site), .hazards = caller_->early});
  }

  /// To inline a frozen function would cost the file its whole plan.
  int bounded(std::optional<int> wanted, int llvm_value, const llvm::Function* callee) {
    if (!wanted) return llvm_value;
    const bool stays = callee != nullptr && !callee->isDeclaration() && !is_unguarded() &&
                       (target_.unit.state_of(*callee).frozen || has_large_locals(*callee));
    return stays ? std::min(*wanted, llvm_value) : *wanted;
  }

  bool needs_remarks_;
  const llvm::Function* callee_ = nullptr;
  FunctionState* caller_ = nullptr;
};

/// Which calls are worth a trial is clear only in the final code.
class InlineOffers final : public Steering {
 public:
  explicit InlineOffers(const Target& target)
      : Steering(target, "inline"), hazards_(state_.early) {}

  void offer_all() {
    offer_remaining_calls();
    offer_less();
    offer_to_callers();
  }

 private:
  int extra_in_force(FunctionState& caller, const Place& place) const {
    return planned_value(caller, kExtraThreshold, place).value_or(0);
  }

  /// LLVM stops counting once the cost passes the threshold, so the cost is only a lower bound.
  Offer more(FunctionState& caller, const Place& place, const InlineVerdict& verdict) const {
    const int current = extra_in_force(caller, place);
    const int shortfall = verdict.cost - verdict.threshold;
    return {.knob = kExtraThreshold,
            .current = current,
            .flipping_values = {std::min(current + shortfall + 3000, 10000)}};
  }

  void offer_remaining_calls() {
    std::map<std::string, double> shares;
    for (const llvm::Instruction& instruction : llvm::instructions(target_.function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      const std::string callee = call->getCalledOperand()->getName().str();
      if (!state_.inline_verdicts.contains(callee)) continue;
      shares[callee] = std::max(shares[callee], survey().share_around(*call->getParent()));
      note_lines(site_of(callee), instruction, instruction.getDebugLoc());
    }
    Place all{.hazards = hazards_, .weight = 0};
    for (const auto& [callee, share] : shares) {
      const Place place{.site = site_of(callee), .hazards = hazards_, .weight = share};
      offer(place, more(state_, place, state_.inline_verdicts[callee]));
      all.weight = std::max(all.weight, share);
    }
    if (shares.size() > 1) {
      offer(all, {.knob = kExtraThreshold,
                  .current = extra_in_force(state_, all),
                  .flipping_values = {500, 3000}});
    }
  }

  void offer_less() {
    const Place all{.hazards = hazards_};
    for (const auto& [callee, verdict] : state_.inline_verdicts) {
      decide({.site = site_of(callee),
              .fired = verdict.inlined,
              .summary = (verdict.inlined ? "inlined " : "kept the call of ") + base_name(callee),
              .predicted_cost = verdict.cost});
      if (!verdict.inlined) continue;
      if (verdict.cost < kOnlyCallCost) {
        offer(all, {.knob = "inline.last-call-bonus", .flipping_values = {0}});
      } else if (verdict.cost > kSmallCallee) {
        offer(all, {.knob = kExtraThreshold,
                    .current = extra_in_force(state_, all),
                    .relevance = 0.2,
                    .flipping_values = {-200}});
      }
    }
  }

  /// A function that is short and hot loses its time to being called.
  void offer_to_callers() {
    llvm::SetVector<FunctionState*> callers;
    for (const llvm::User* user : target_.function.users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call == nullptr || call->getCalledOperand() != &target_.function) continue;
      callers.insert(&target_.unit.state_of(*call->getCaller()));
    }
    for (FunctionState* caller : callers) {
      const auto verdict = caller->inline_verdicts.find(target_.function.getName().str());
      if (verdict == caller->inline_verdicts.end()) continue;
      // Of a library's many entry points, most never ran.
      if (!caller->watched && callers.size() > kFewCallers) continue;
      const Place place{.site = site_of(state_.name),
                        .hazards = caller->early,
                        .weight = survey().loops().empty() ? 0.6 : 0.25};
      if (auto option = make_option(*caller, place, more(*caller, place, verdict->second))) {
        state_.options.push_back(std::move(*option));
      }
    }
  }

  static constexpr std::size_t kFewCallers = 2;
  // Only the bonus for a static function's one call takes a cost this low.
  static constexpr int kOnlyCallCost = -5000;
  static constexpr int kSmallCallee = 75;

  Hazards hazards_;
};

}  // namespace

std::unique_ptr<Steering> steer_inliner(const Target& target, bool checked) {
  return std::make_unique<Inliner>(target, checked);
}

void offer_inlining(const Target& target) { InlineOffers(target).offer_all(); }

}  // namespace truecost::passes
