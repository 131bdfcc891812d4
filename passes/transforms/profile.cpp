// Decides how far a function follows its profile once inlining has ended.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ProfDataUtils.h>

#include "models/plan/knobs.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class ProfileUse final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    const CodeArea early{.hazards = state_.early};
    if (state_.counts() != nullptr) {
      const int enabled = value(knob::kProfileEnable, early).value_or(1);
      offer(early, {.knob = knob::kProfileEnable, .current = enabled});
      if (enabled == 0) return drop_counts("compiled without its profile");
    }
    if (!function_.hasProfileData()) return;
    const int kept = value(knob::kProfileAfterInlining, whole()).value_or(1);
    offer(whole(), {.knob = knob::kProfileAfterInlining, .current = kept});
    if (kept == 0) return drop_counts("profile used for inlining alone");
    decide({.transform = "profile", .fired = true, .summary = "follows its profile"});
  }

  bool rewrote_code() const override { return dropped_; }

 private:
  void drop_counts(const char* summary) {
    decide({.transform = "profile", .summary = summary});
    function_.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
    for (Instruction& instruction : llvm::instructions(function_)) {
      // That is __builtin_expect's.
      if (llvm::hasBranchWeightOrigin(instruction)) continue;
      instruction.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
    }
    analyses_.invalidate(function_, llvm::PreservedAnalyses::none());
    dropped_ = true;
  }

  bool dropped_ = false;
};

/// LLVM runs its pass for this only under a profile of the user's.
class CommonSizes final : public Steering {
 public:
  static bool is_needed(const PassContext& context) {
    return context.function.hasProfileData() && context.plan.state_of(context.function).counts();
  }

  explicit CommonSizes(const PassContext& context) : Steering(context), host_(context.host) {}

  void finish() override {
    CodeArea sized = weightless();
    bool any = false;
    for (const Instruction& each : llvm::instructions(function_)) {
      const llvm::MDNode* profile = each.getMetadata(llvm::LLVMContext::MD_prof);
      if (profile == nullptr || !profile->getOperand(0).equalsStr("VP")) continue;
      sized.weight = std::max(sized.weight, weights().share_around(*each.getParent()));
      any = true;
    }
    if (!any) return;
    const int enabled = value(knob::kProfileSizes, sized).value_or(1);
    offer(sized, {.knob = knob::kProfileSizes, .current = enabled});
    rewrote_ = enabled != 0 && host_.run("pgo-memop-opt", function_);
  }

  bool rewrote_code() const override { return rewrote_; }

 private:
  const Host& host_;
  bool rewrote_ = false;
};

/// What is offered before inlining is carried into the function's callers.
class EarlyOffers final : public Steering {
 public:
  static bool is_needed(const PassContext& context) {
    const FunctionState& state = context.plan.state_of(context.function);
    return state.observed && state.counts() != nullptr && !state.counts_offered &&
           context.before_inlining_ends;
  }

  using Steering::Steering;

  void finish() override {
    state_.counts_offered = true;
    if (state_.may_promote) {
      offer(whole(),
            {.knob = knob::kProfilePromotion, .current = value(knob::kProfilePromotion, whole())});
    }
    if (weights().loops().empty()) return;
    offer(whole(), {.knob = knob::kProfileEnable,
                    .current = value(knob::kProfileEnable, whole()).value_or(1),
                    .relevance = 0.2});
  }
};

}  // namespace

const SteeringMaker kProfileUse = make_steering<ProfileUse>;
const SteeringMaker kCommonSizes = make_steering<CommonSizes>;
const SteeringMaker kEarlyProfileOffers = make_steering<EarlyOffers>;

}  // namespace truecost::passes
