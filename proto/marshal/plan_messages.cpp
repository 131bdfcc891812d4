#include "proto/marshal/plan_messages.h"

#include <fmt/format.h>

#include "support/error.h"

namespace truecost {

OverrideKey to_key(const v1::Override& message) {
  const v1::CostMatch& match = message.match();
  const bool known_layer = v1::Layer_IsValid(message.layer());
  return {.layer = static_cast<Layer>(known_layer ? message.layer() : v1::LAYER_UNSPECIFIED),
          .unit = message.unit(),
          .function = message.function(),
          .fingerprint = message.fingerprint(),
          .site = message.site(),
          .knob = knob_named(message.knob()),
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
    OverrideKey key = to_key(entry);
    check_override(key, entry.value());
    plan.insert_or_assign(std::move(key), entry.value());
  }
  return plan;
}

v1::Override to_message(const OverrideKey& key, int value) {
  v1::Override entry;
  entry.set_layer(static_cast<v1::Layer>(key.layer));
  entry.set_unit(key.unit);
  entry.set_function(key.function);
  entry.set_fingerprint(key.fingerprint);
  entry.set_site(key.site);
  entry.set_knob(std::string(key.knob->name));
  if (key.match != CostMatch{}) {
    entry.mutable_match()->set_transform(key.match.transform);
    entry.mutable_match()->set_op(key.match.op);
    entry.mutable_match()->set_type(key.match.type);
  }
  entry.set_value(value);
  entry.set_fp_as_flags_allow(key.fp_as_flags_allow);
  return entry;
}

v1::Plan to_message(const Plan& plan) {
  v1::Plan message;
  message.set_format_version(kPlanFormatVersion);
  for (const auto& [key, value] : plan) *message.add_overrides() = to_message(key, value);
  return message;
}

std::string flags_of(const v1::Compile& compile) {
  return fmt::to_string(fmt::join(compile.codegen_flags(), " "));
}

}  // namespace truecost
