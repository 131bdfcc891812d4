// Steers the SLP vectorizer, through TTI and options.
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <cmath>

#include "passes/compat/slp_remarks.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class Slp final : public CostSteering {
 public:
  explicit Slp(const PassContext& context) : CostSteering(context), weights_before_(weights()) {
    apply_option(knob::kSlpThreshold, whole());
    // With tiny trees that are allowed to lose, the pass can vectorize its own output for ever.
    const bool may_not_end =
        value(knob::kSlpThreshold, whole()).value_or(0) < 0 &&
        value(knob::kSlpMinTreeSize, whole()) < knob::kSlpMinTreeSize.turning_point;
    if (!may_not_end) apply_option(knob::kSlpMinTreeSize, whole());
    apply_option(knob::kSlpOddWidths, whole());
    apply_option(knob::kSlpReductions, whole());
  }

  int setting(KnobId knob, int llvm_value) override {
    if (knob != knob::kSlpRegisterBits) return llvm_value;
    return register_bits_ = value(knob, whole()).value_or(llvm_value);
  }

  bool wants_remarks() override {
    return state_.observed && !(reduction_ && reduction_->could_crash_remark());
  }

  void on_remark(const Remark& remark) override {
    const std::optional<int> cost = remark_number(remark, "Cost");
    if (!cost) return;
    Trees& trees = remark.isPassed() ? built_ : declined_;
    trees.costs.push_back(*cost);
    trees.blocks.insert(remark_block(remark));
    if (!remark.isPassed() || !remark.getRemarkName().contains("Reduction")) return;
    ++reductions_;
    reduction_.emplace(function_);
  }

  void finish() override {
    if (!state_.observed) return;
    int total = 0;
    for (const int cost : built_.costs) total += cost;
    const bool fired = !built_.costs.empty();
    Decision decision{.fired = fired,
                      .summary = llvm::formatv("{0} vectorized, {1} of them reductions",
                                               built_.costs.size(), reductions_)};
    if (fired) {
      decision.predicted_cost = total;
    } else if (!declined_.costs.empty()) {
      decision.predicted_cost = std::ranges::min(declined_.costs);
    }
    decide(std::move(decision));
    if (fired) offer_less();
    offer_more();
  }

 private:
  struct Trees {
    /// Vector less scalar, so below zero is a gain.
    std::vector<int> costs;
    llvm::SetVector<const BasicBlock*> blocks;
  };

  CodeArea area_of_trees(const Trees& trees) const {
    // A vector tree also changes the code that feeds it and that takes it apart.
    return {.hazards = whole().hazards,
            .weight = std::sqrt(weights_before_.share(trees.blocks.getArrayRef()))};
  }

  void offer_less() {
    const CodeArea area = area_of_trees(built_);
    offer(area, {.knob = knob::kSlpEnable, .current = 1});
    // A tree is built if its gain exceeds the threshold. Dropping all is the knob above.
    std::ranges::sort(built_.costs, std::greater());
    std::vector<int> thresholds;
    for (const std::size_t rank :
         {built_.costs.size() / 2, built_.costs.size() * 7 / 8, std::size_t{0}}) {
      const int gain = -built_.costs[rank];
      if (gain < -built_.costs.back() && !llvm::is_contained(thresholds, gain)) {
        thresholds.push_back(gain);
      }
    }
    if (!thresholds.empty()) offer_option(knob::kSlpThreshold, area, 1, std::move(thresholds));
    offer(area, {.knob = knob::kSlpRegisterBits,
                 .current = register_bits_,
                 .flipping_values = {register_bits_ / 2}});
    offer_option(knob::kSlpMinTreeSize, area, 1);
    offer_option(knob::kSlpOddWidths, area, 1);
    offer_cost(knob::kCostInsertExtract, area, 0.5, {300});
    offer_cost(knob::kCostShuffle, area, 0.5, {300});
    offer_cost(knob::kCostGather, area, 0.3, {800});
    if (reductions_ == 0) return;
    offer_option(knob::kSlpReductions, area, 1, {0});
    offer_cost(knob::kCostReduction, area, 0.5, {800});
  }

  void offer_more() {
    if (declined_.costs.empty()) return;
    const CodeArea area = area_of_trees(declined_);
    std::ranges::sort(declined_.costs);
    const int nearest = -declined_.costs.front() - 1;
    const int most = -declined_.costs[declined_.costs.size() / 2] - 1;
    offer_option(knob::kSlpThreshold, area, 0.6, {nearest, most});
    offer_cost(knob::kCostInsertExtract, area, 0.3, {10});
    offer_cost(knob::kCostReduction, area, 0.4, {10});
  }

  const LoopWeights& weights_before_;
  Trees built_;
  Trees declined_;
  std::optional<ReductionInProgress> reduction_;
  int reductions_ = 0;
  int register_bits_ = 128;
};

}  // namespace

const SteeringMaker kSlp = make_steering<Slp>;

}  // namespace truecost::passes
