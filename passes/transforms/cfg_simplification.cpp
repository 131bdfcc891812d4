// Steers SimplifyCFG: how much work it does in vain to remove a branch, and whether a switch
// becomes a table of its results.
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class CfgSimplification final : public Steering {
 public:
  static bool is_needed(const PassContext& context) {
    const FunctionState& state = context.plan.state_of(context.function);
    return state.sets(knob::kSelectSpeculation) ||
           (!context.before_inlining_ends && (state.watched || state.sets(kTables)));
  }

  explicit CfgSimplification(const PassContext& context)
      : Steering(context), makes_tables_(!context.before_inlining_ends) {
    const std::optional<int> limit = value(knob::kSelectSpeculation, {.hazards = state_.early});
    if (!limit) return;
    options_.set(knob::kSelectSpeculation.llvm_option, std::to_string(*limit));
    // The limit for both arms together, in the ratio of LLVM's defaults.
    options_.set("two-entry-phi-node-folding-threshold", std::to_string(*limit * 2));
  }

  bool wants_remarks() override { return false; }

  int setting(KnobId knob, int llvm_value) override {
    if (knob != kTables || !makes_tables_) return llvm_value;
    met_constant_cases_ = true;
    return value(knob, whole()).value_or(llvm_value);
  }

  void finish() override {
    if (met_constant_cases_) offer_beside_llvms(kTables, whole(), 0.6);
  }

 private:
  static constexpr KnobId kTables = knob::kSimplifySwitchTables;

  bool makes_tables_;
  bool met_constant_cases_ = false;
};

}  // namespace

const SteeringMaker kCfgSimplification = make_steering<CfgSimplification>;

}  // namespace truecost::passes
