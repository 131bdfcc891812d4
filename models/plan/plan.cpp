#include "models/plan/plan.h"

#include <bit>

#include "models/plan/catalogue.h"
#include "models/plan/counts.h"
#include "models/plan/knobs.h"
#include "support/error.h"

namespace truecost {

std::string_view without_lines(std::string_view fingerprint) {
  return fingerprint.substr(fingerprint.size() == 2 * kFingerprintDigits ? kFingerprintDigits : 0);
}

bool is_same_code(std::string_view one, std::string_view other) {
  return one.substr(0, kFingerprintDigits) == other.substr(0, kFingerprintDigits) ||
         without_lines(one) == without_lines(other);
}

bool applies(const OverrideKey& key, std::string_view unit, std::string_view function,
             std::string_view fingerprint) {
  return (key.unit.empty() || key.unit == unit) &&
         (key.function.empty() || key.function == function) &&
         (key.fingerprint.empty() || key.fingerprint == fingerprint ||
          (key.layer == Layer::kFunction && key.counts.empty() &&
           is_same_code(key.fingerprint, fingerprint)));
}

OverrideKey counts_choice_for(std::string unit) {
  return {.layer = Layer::kFile, .unit = std::move(unit), .knob = knob::kProfileCounts};
}

bool is_counts_choice(const OverrideKey& key) {
  return key.knob == knob::kProfileCounts && key.layer == Layer::kFile;
}

Plan counts_choices(Plan plan) {
  std::erase_if(plan, [](const auto& entry) { return !is_counts_choice(entry.first); });
  return plan;
}

Plan without_counts(Plan plan) {
  std::erase_if(plan, [](const auto& entry) { return !entry.first.counts.empty(); });
  return plan;
}

void check_override(const OverrideKey& key, int value) {
  const KnobId knob = key.knob;
  if (value < knob->min || value > knob->max) {
    throw Error("{} is {}, outside {} to {}", knob->name, value, knob->min, knob->max);
  }
  if (knob->power_of_two && !std::has_single_bit(static_cast<unsigned>(value))) {
    throw Error("{} is {}, which is no power of two", knob->name, value);
  }
  if (key.layer < Layer::kModel || key.layer > Layer::kFunction) {
    throw Error("{} is set in no known layer", knob->name);
  }
  const bool in_function = key.layer == Layer::kFunction;
  if (in_function == key.function.empty()) {
    throw Error("{} must name a function in the function layer, and only there", knob->name);
  }
  if (in_function && knob->scope == Scope::kFile) {
    throw Error("{} can be set only for a whole file", knob->name);
  }
  if (!key.site.empty() && (!in_function || knob->scope != Scope::kSite)) {
    throw Error("{} cannot be set for the loop or select '{}'", knob->name, key.site);
  }
  if (!knob->is_cost && key.match != CostMatch{}) {
    throw Error("{} is not a cost, so it takes no match", knob->name);
  }
  if (!key.match.transform.empty() && find_transform(key.match.transform) == nullptr) {
    throw Error("{} matches the unknown transform '{}'", knob->name, key.match.transform);
  }
  if (key.counts.empty() == (in_function && knob == knob::kProfileCounts)) {
    throw Error("a function's {} must have counts, and no other setting may",
                knob::kProfileCounts.name);
  }
  if (!key.when.empty() && key.layer != Layer::kModel)
    throw Error("{} has a condition, which only a model's settings may", knob->name);
  parse_counts(key.counts);
}

std::string describe_setting(const OverrideKey& key, int value) {
  std::string match;
  for (const std::string& part : {key.match.transform, key.match.op, key.match.type}) {
    if (!part.empty()) match += (match.empty() ? "[" : ",") + part;
  }
  if (!match.empty()) match += ']';
  return fmt::format("{}{}{}{}={}{}{}", key.knob->name, match, key.site.empty() ? "" : "@",
                     key.site, value, key.when.empty() ? "" : " when ", to_text(key.when));
}

}  // namespace truecost
