// Plans as native types. proto/truecost/v1/plan.proto says what each field means.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace truecost {

inline constexpr unsigned kPlanFormatVersion = 1;

enum class Layer : std::uint8_t { kModel = 1, kFile = 2, kFunction = 3 };

struct CostMatch {
  std::string transform;
  std::string op;
  std::string type;

  auto operator<=>(const CostMatch&) const = default;
};

/// A knob in one place: all of an override but its value.
struct Lever {
  Layer layer = Layer::kFunction;
  std::string unit;
  std::string function;
  std::string fingerprint;
  std::string site;
  std::string knob;
  CostMatch match;
  bool fp_as_flags_allow = false;

  auto operator<=>(const Lever&) const = default;
};

using Plan = std::map<Lever, int>;

/// Throws Error unless the catalogue has this knob, for this place, with this value in range.
void check_override(const Lever& lever, int value);

/// Such as "cost.arithmetic[slp,mul,v4i64]=800" or "vectorize.width@3fa2=8".
std::string describe_setting(const Lever& lever, int value);

}  // namespace truecost
