// Offers to take a function out of its target's calibrated model.
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

class ModelOffer final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    if (!state_.watched || !state_.has_model) return;
    offer({}, {.knob = knob::kModelEnable, .current = value(knob::kModelEnable, {}).value_or(1)});
  }
};

}  // namespace

const SteeringMaker kModelOffer = make_steering<ModelOffer>;

}  // namespace truecost::passes
