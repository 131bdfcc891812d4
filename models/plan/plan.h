// Plans as native types. proto/truecost/v1/plan.proto says what each field means.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "models/plan/catalogue.h"
#include "models/plan/features.h"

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
struct OverrideKey {
  Layer layer = Layer::kFunction;
  std::string unit;
  std::string function;
  std::string fingerprint;
  std::string site;
  KnobId knob;
  CostMatch match;
  bool fp_as_flags_allow = false;
  /// As in counts.h.
  std::string counts;
  /// Only in a model: the code must meet it.
  Condition when;

  auto operator<=>(const OverrideKey&) const = default;
};

/// A knob's value in one place.
struct Override : OverrideKey {
  int value = 0;
};

/// Overrides, of which no two have the same key.
using Plan = std::map<OverrideKey, int>;

/// A function's fingerprint has this many digits. Where its code holds what may be line numbers, as
/// many follow that leave those out.
inline constexpr std::size_t kFingerprintDigits = 16;
/// The part of a function's fingerprint that stays when its code moves to other lines.
std::string_view without_lines(std::string_view fingerprint);
/// Of two functions' fingerprints.
bool is_same_code(std::string_view one, std::string_view other);

/// Whether an override is for this code. An empty field of the key matches anything. `fingerprint`
/// names the code in the key's layer: a function's fingerprint, a file's digest, or for a model the
/// instruction set.
bool applies(const OverrideKey& key, std::string_view unit, std::string_view function,
             std::string_view fingerprint);

/// Which of a job's two sets of counts a file gets.
enum CountsChoice : std::uint8_t { kServedCounts = 1, kFreshCounts = 2 };
/// In a job's own plans, this stands for all the counts of a file's functions.
OverrideKey counts_choice_for(std::string unit);
bool is_counts_choice(const OverrideKey& key);
/// Those of the plan.
Plan counts_choices(Plan plan);
/// Without the counts, which are long.
Plan without_counts(Plan plan);

/// Throws Error unless the catalogue allows this knob in this place, with this value.
void check_override(const OverrideKey& key, int value);

/// Such as "cost.arithmetic[slp,mul,v4i64]=800" or "vectorize.width@3fa2=8".
std::string describe_setting(const OverrideKey& key, int value);

}  // namespace truecost
