// Splits off the first iterations of a loop before it is vectorized, where they are unlike the
// rest.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include "passes/compat/renamed.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

/// Whether the value follows from the loop's other variables alone, in a few steps.
bool follows_other_phis(const Value* value, const llvm::PHINode& phi, const Loop& loop, int steps) {
  if (loop.isLoopInvariant(value)) return true;
  const auto* step = llvm::cast<Instruction>(value);
  if (isa<llvm::PHINode>(step)) return step != &phi && step->getParent() == loop.getHeader();
  return steps > 0 && isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst>(step) &&
         llvm::all_of(step->operand_values(), [&](const Value* operand) {
           return follows_other_phis(operand, phi, loop, steps - 1);
         });
}

/// As `before` does in: for (before = n - 1, i = 0; i < n; before = i++)
bool has_trailing_variable(const Loop& loop) {
  const BasicBlock* latch = loop.getLoopLatch();
  return latch != nullptr && llvm::any_of(loop.getHeader()->phis(), [&](const llvm::PHINode& phi) {
           return follows_other_phis(phi.getIncomingValueForBlock(latch), phi, loop, 3);
         });
}

class Peeling final : public Steering {
 public:
  explicit Peeling(const PassContext& context) : Steering(context), host_(context.host) {}

  void finish() override {
    if (!state_.watched && !state_.sets(kKnob)) return;
    std::vector<std::pair<BasicBlock*, int>> chosen;
    for (const Loop* loop : weights().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || !has_trailing_variable(*loop)) continue;
      const CodeArea area = area_of(*loop, "trailing");
      const int count = value(kKnob, area).value_or(0);
      offer_beside_llvms(kKnob, area);
      if (count == 0) continue;
      chosen.emplace_back(loop->getHeader(), count);
      decide({.site = area.site, .fired = true, .summary = "peeled " + std::to_string(count)});
    }
    if (chosen.empty()) return;
    for (const auto& [header, count] : chosen) peel(*header, count);
    ran_ = host_.run(kTidyLoops, function_);
  }

  bool rewrote_code() const override { return ran_; }

 private:
  static constexpr KnobId kKnob = knob::kLoopPeel;

  void peel(const BasicBlock& header, int count) {
    host_.run("loop-simplify,lcssa", function_);
    llvm::LoopInfo& loops = analyses_.getResult<llvm::LoopAnalysis>(function_);
    Loop* loop = loops.getLoopFor(&header);
    if (loop == nullptr || !llvm::canPeel(loop) || !loop->isSafeToClone()) return;
    llvm::ValueToValueMapTy copies;
    peel_first(loop, count, &loops, &analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_),
               analyses_.getResult<llvm::DominatorTreeAnalysis>(function_),
               &analyses_.getResult<llvm::AssumptionAnalysis>(function_),
               /*PreserveLCSSA=*/true, copies);
  }

  const Host& host_;
  bool ran_ = false;
};

}  // namespace

const SteeringMaker kPeeling = make_steering<Peeling>;

}  // namespace truecost::passes
