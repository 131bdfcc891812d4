#include "models/plan.h"

#include <bit>

#include "models/catalogue.h"
#include "models/error.h"

namespace truecost {

void check_override(const Lever& lever, int value) {
  const Knob* knob = find_knob(lever.knob);
  if (knob == nullptr) throw Error("unknown knob '{}'", lever.knob);
  if (value < knob->min || value > knob->max) {
    throw Error("{} is {}, outside {} to {}", knob->name, value, knob->min, knob->max);
  }
  if (knob->power_of_two && !std::has_single_bit(static_cast<unsigned>(value))) {
    throw Error("{} is {}, which is no power of two", knob->name, value);
  }
  if (lever.layer < Layer::kModel || lever.layer > Layer::kFunction) {
    throw Error("{} is set in no known layer", knob->name);
  }
  const bool in_function = lever.layer == Layer::kFunction;
  if (in_function == lever.function.empty()) {
    throw Error("{} must name a function in the function layer, and only there", knob->name);
  }
  if (in_function && knob->scope == Scope::kFile) {
    throw Error("{} can be set only for a whole file", knob->name);
  }
  if (!lever.site.empty() && (!in_function || knob->scope != Scope::kSite)) {
    throw Error("{} cannot be set for the loop or select '{}'", knob->name, lever.site);
  }
  if (!knob->is_cost && lever.match != CostMatch{}) {
    throw Error("{} is not a cost, so it takes no match", knob->name);
  }
  if (!lever.match.transform.empty() && find_transform(lever.match.transform) == nullptr) {
    throw Error("{} matches the unknown transform '{}'", knob->name, lever.match.transform);
  }
}

std::string describe_setting(const Lever& lever, int value) {
  std::string match;
  for (const std::string& part : {lever.match.transform, lever.match.op, lever.match.type}) {
    if (!part.empty()) match += (match.empty() ? "[" : ",") + part;
  }
  if (!match.empty()) match += ']';
  return fmt::format("{}{}{}{}={}", lever.knob, match, lever.site.empty() ? "" : "@", lever.site,
                     value);
}

}  // namespace truecost
