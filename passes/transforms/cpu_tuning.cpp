// Changes which x86 CPU a function is tuned for, or single features of that tuning. Neither changes
// which instructions exist.
#include "passes/analysis/isa.h"
#include "passes/compat/renamed.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class CpuTuning final : public Steering {
 public:
  static bool is_needed(const PassContext& context) {
    return triple_of(*context.function.getParent()).isX86();
  }

  using Steering::Steering;

  void finish() override {
    const llvm::AttributeList before = function_.getAttributes();
    choose_cpu();
    for (const Override* entry : state_.overrides) {
      if (!entry->knob->cpu_feature.empty()) choose_feature(entry->knob);
    }
    // The cached TTI keeps the subtarget that it was made for.
    if (function_.getAttributes() != before) analyses_.clear(function_, function_.getName());
  }

 private:
  void choose_cpu() {
    const llvm::Attribute tuned = function_.getFnAttribute("tune-cpu");
    const StringRef own =
        (tuned.isValid() ? tuned : function_.getFnAttribute("target-cpu")).getValueAsString();
    const int wanted = value(knob::kTuningCpu, whole()).value_or(0);
    if (wanted > 0) {
      // That feature would branch on the operands of a division.
      const StringRef test = knob::kTuningNarrowDivision.cpu_feature;
      if (!has_x86_feature(function_, "+" + test.str())) add_feature('-', test);
      function_.addFnAttr("tune-cpu", knob::kTunedCpus.at(wanted - 1));
    }
    if (!state_.watched) return;
    // Small code is much the same for every CPU.
    constexpr double kSizeThatDiffers = 60;
    std::vector<int> others;
    for (const auto [index, cpu] : llvm::enumerate(knob::kTunedCpus)) {
      if (cpu != own) others.push_back(static_cast<int>(index) + 1);
    }
    offer(whole(), {.knob = knob::kTuningCpu,
                    .current = wanted,
                    .relevance = std::min(1.0, function_.getInstructionCount() / kSizeThatDiffers),
                    .flipping_values = std::move(others)});
  }

  void choose_feature(KnobId knob) {
    const std::optional<int> wanted = value(knob, whole());
    // A knob that starts from 1 only takes its feature away.
    if (!wanted || (*wanted == 1 && knob->llvm_value() == 1)) return;
    add_feature(*wanted == 1 ? '+' : '-', knob->cpu_feature);
  }

  void add_feature(char sign, StringRef name) {
    std::string features = function_.getFnAttribute("target-features").getValueAsString().str();
    if (!features.empty()) features += ',';
    function_.addFnAttr("target-features", features + sign + name.str());
  }
};

}  // namespace

const SteeringMaker kCpuTuning = make_steering<CpuTuning>;

}  // namespace truecost::passes
