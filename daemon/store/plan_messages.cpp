#include "daemon/store/plan_messages.h"

#include <fmt/format.h>

#include "models/error.h"

namespace truecost {

Lever to_lever(const v1::Override& message) {
  const v1::CostMatch& match = message.match();
  const bool known_layer = v1::Layer_IsValid(message.layer());
  return {.layer = static_cast<Layer>(known_layer ? message.layer() : v1::LAYER_UNSPECIFIED),
          .unit = message.unit(),
          .function = message.function(),
          .fingerprint = message.fingerprint(),
          .site = message.site(),
          .knob = message.knob(),
          .match = {.transform = match.transform(), .op = match.op(), .type = match.type()},
          .fp_as_flags_allow = message.fp_as_flags_allow()};
}

Plan from_message(const v1::Plan& message) {
  if (message.format_version() != kPlanFormatVersion) {
    throw Error("the plan has format version {}, and this truecost reads version {}",
                message.format_version(), kPlanFormatVersion);
  }
  Plan plan;
  for (const v1::Override& entry : message.overrides()) {
    Lever lever = to_lever(entry);
    check_override(lever, entry.value());
    plan.insert_or_assign(std::move(lever), entry.value());
  }
  return plan;
}

v1::Override to_message(const Lever& lever, int value) {
  v1::Override entry;
  entry.set_layer(static_cast<v1::Layer>(lever.layer));
  entry.set_unit(lever.unit);
  entry.set_function(lever.function);
  entry.set_fingerprint(lever.fingerprint);
  entry.set_site(lever.site);
  entry.set_knob(lever.knob);
  if (lever.match != CostMatch{}) {
    entry.mutable_match()->set_transform(lever.match.transform);
    entry.mutable_match()->set_op(lever.match.op);
    entry.mutable_match()->set_type(lever.match.type);
  }
  entry.set_value(value);
  entry.set_fp_as_flags_allow(lever.fp_as_flags_allow);
  return entry;
}

v1::Plan to_message(const Plan& plan) {
  v1::Plan message;
  message.set_format_version(kPlanFormatVersion);
  for (const auto& [lever, value] : plan) *message.add_overrides() = to_message(lever, value);
  return message;
}

std::string flags_of(const v1::Compile& compile) {
  return fmt::to_string(fmt::join(compile.codegen_flags(), " "));
}

}  // namespace truecost
