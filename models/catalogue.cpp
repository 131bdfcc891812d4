#include "models/catalogue.h"

#include <algorithm>

namespace truecost {
namespace {

template <typename Entry>
const Entry* find_by_name(std::span<const Entry> entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Knob> knobs() {
  static const std::vector<Knob> all = {
      {.name = "cost.arithmetic",
       .description = "cost of arithmetic, logic and shifts",
       .max = 10000,
       .trial_values = {800, 10},
       .tti = true,
       .is_cost = true},
  };
  return all;
}

std::span<const Transform> transforms() {
  static const std::vector<Transform> all = {
      {.name = "loop-vectorize", .description = "the loop vectorizer"},
      {.name = "slp", .description = "the straight-line vectorizer"},
  };
  return all;
}

const Knob* find_knob(std::string_view name) { return find_by_name(knobs(), name); }

const Transform* find_transform(std::string_view name) { return find_by_name(transforms(), name); }

}  // namespace truecost
