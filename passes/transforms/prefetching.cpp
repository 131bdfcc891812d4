// Runs LLVM's software prefetcher, which only adds hints, on a function with long strides.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class Prefetching final : public Steering {
 public:
  explicit Prefetching(const PassContext& context) : Steering(context), host_(context.host) {}

  void finish() override {
    if (is_before_link(plan_.stage()) || user_gave(kKnob->llvm_option)) return;
    if (state_.watched)
      offer_beside_llvms(kKnob, {.hazards = whole().hazards, .weight = share_of_long_strides()});
    const int distance = value(kKnob, whole()).value_or(0);
    if (distance == 0) return;
    options_.set(kKnob->llvm_option, std::to_string(distance));
    // LLVM's x86 target states no line size, and without one the pass does nothing.
    options_.set("cache-line-size", "64");
    options_.set("min-prefetch-stride", "1");
    host_.run("loop-data-prefetch", function_);
  }

 private:
  static constexpr KnobId kKnob = knob::kLoopPrefetchDistance;
  // In bytes. CPUs follow shorter ones by themselves.
  static constexpr std::uint64_t kLongStride = 1024;

  double share_of_long_strides() {
    llvm::DominatorTree dominators(function_);
    llvm::LoopInfo loops(dominators);
    llvm::AssumptionCache assumptions(function_);
    llvm::ScalarEvolution evolution(function_,
                                    analyses_.getResult<llvm::TargetLibraryAnalysis>(function_),
                                    assumptions, dominators, loops);
    double share = 0;
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      const auto strides_far = [&](Instruction* instruction) {
        auto* load = dyn_cast<llvm::LoadInst>(instruction);
        if (load == nullptr) return false;
        const auto* walk =
            dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(load->getPointerOperand()));
        if (walk == nullptr || walk->getLoop() != loop) return false;
        const auto* stride = dyn_cast<llvm::SCEVConstant>(walk->getStepRecurrence(evolution));
        return stride == nullptr || stride->getAPInt().abs().uge(kLongStride);
      };
      if (loop->isInnermost() && llvm::any_of(instructions_in(*loop), strides_far))
        share += weights().share(loop->getBlocks());
    }
    return share;
  }

  const Host& host_;
};

}  // namespace

const SteeringMaker kPrefetching = make_steering<Prefetching>;

}  // namespace truecost::passes
