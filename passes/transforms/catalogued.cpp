// Applies and offers the knobs that need no code of their own, as their entries in the catalogue
// describe them.
#include "passes/analysis/isa.h"
#include "passes/analysis/subjects.h"
#include "passes/compat/codegen_options.h"
#include "passes/compat/renamed.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

/// Steering itself sets the options. This offers the knobs that a remark shows to matter.
class NamedPass final : public Steering {
 public:
  static bool is_needed(const PassContext& context) {
    const FunctionState& state = context.plan.state_of(context.function);
    return llvm::any_of(knobs_of_pass(context.pass), [&](KnobId knob) {
      return state.sets(knob) || (state.observed && !knob->remark.empty());
    });
  }

  explicit NamedPass(const PassContext& context)
      : Steering(context), knobs_(knobs_of_pass(context.pass)) {}

  void on_remark(const Remark& remark) override {
    for (const KnobId knob : knobs_) {
      if (remark.getRemarkName() == StringRef(knob->remark)) remarked_.insert(knob);
    }
  }

  void finish() override {
    options_.restore();
    for (const KnobId knob : remarked_) {
      // A hot function may inline hundreds of small ones, and only their loops repay a trial.
      offer(whole(), {.knob = knob,
                      .current = value(knob, whole()).value_or(knob->llvm_value()),
                      .for_own_copy = weights().loops().empty()});
    }
  }

 private:
  ArrayRef<KnobId> knobs_;
  std::set<KnobId> remarked_;
};

/// For a knob that is applied or offered once its function is optimized.
class FinishedCode : public Steering {
 public:
  using Steering::Steering;

 protected:
  Hazards hazards_for(KnobId knob) const {
    Hazards hazards = knob->acts_early ? state_.early : whole().hazards;
    hazards.strict = plan_.freedom().excess_precision;
    return hazards;
  }
};

class CodegenSettings final : public FinishedCode {
 public:
  using FinishedCode::FinishedCode;

  void finish() override {
    if (is_before_link(plan_.stage())) return;
    for (const Override* entry : state_.overrides) {
      const KnobId knob = entry->knob;
      if (!knob->is_in_codegen() || (knob->options.size() == 0 && knob->pass.empty())) continue;
      const int wanted = value(knob, {.hazards = hazards_for(knob)}).value_or(knob->llvm_value());
      if (wanted == knob->llvm_value()) continue;
      if (!knob->pass.empty()) skip_codegen_pass(function_, knob->pass);
      for (const auto& [name, word] : option_settings(knob, wanted))
        set_codegen_option(function_, name, word);
    }
  }
};

class SubjectOffers final : public FinishedCode {
 public:
  static bool is_needed(const PassContext& context) {
    return context.plan.state_of(context.function).watched && !is_before_link(context.plan.stage());
  }

  using FinishedCode::FinishedCode;

  void finish() override {
    const std::map<Subject, double> shares = weigh_subjects(function_, weights());
    for (const KnobId knob : knobs()) {
      const auto share = shares.find(knob->subject);
      if (share == shares.end() || !can_act(knob)) continue;
      const CodeArea area{.hazards = hazards_for(knob), .weight = share->second};
      if (knob->cpu_feature.empty()) {
        offer_beside_llvms(knob, area);
      } else if (const bool has = has_x86_feature(function_, "+" + std::string(knob->cpu_feature));
                 has || knob->llvm_value() == 0) {
        offer(area, {.knob = knob, .current = has});
      }
    }
  }

 private:
  bool can_act(const Knob& knob) const {
    return (!knob.needs_profile || function_.hasProfileData()) &&
           (knob.cpu_feature.empty() || triple_of(*function_.getParent()).isX86());
  }
};

}  // namespace

const SteeringMaker kNamedPass = make_steering<NamedPass>;
const SteeringMaker kCodegenSettings = make_steering<CodegenSettings>;
const SteeringMaker kSubjectOffers = make_steering<SubjectOffers>;

}  // namespace truecost::passes
