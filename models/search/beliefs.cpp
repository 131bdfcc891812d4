#include "models/search/beliefs.h"

#include <algorithm>
#include <cstdlib>

namespace truecost {

std::optional<Setting> setting_of(const Offer& offer, int value) {
  constexpr int kFewValues = 64;
  const Knob& knob = offer.key.knob;
  const bool has_place =
      knob.scope == Scope::kSite ? !offer.key.site.empty() : knob.scope == Scope::kFunction;
  if (!has_place || offer.features == Features() || !offer.key.match.op.empty())
    return std::nullopt;
  const int current = offer.current.value_or(value);
  const auto distance = [&](int other) {
    return std::pair((other > current) != (value > current) || other == current,
                     std::abs(other - value));
  };
  const bool is_exact =
      knob.power_of_two || knob.max - knob.min <= kFewValues || knob.trial_values.size() == 0;
  return Setting{knob, offer.key.match,
                 is_exact ? value : std::ranges::min(knob.trial_values, {}, distance)};
}

const Belief* belief_on(const std::vector<Belief>& beliefs, const Setting& setting,
                        const Features& features) {
  const auto found = std::ranges::find_if(beliefs, [&](const Belief& belief) {
    return belief.setting == setting && belief.when.holds(features);
  });
  return found == beliefs.end() ? nullptr : &*found;
}

}  // namespace truecost
