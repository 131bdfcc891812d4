#include "models/plan/catalogue.h"

#include <algorithm>
#include <vector>

#include "support/error.h"

namespace truecost {
std::span<const Transform> transforms() {
  static const std::vector<Transform> all = {
      {.name = "loop-vectorize", .description = "the loop vectorizer"},
      {.name = "early-exit", .description = "the loop vectorizer, on loops with several exits"},
      {.name = "slp", .description = "the straight-line vectorizer"},
      {.name = "vector-combine", .description = "cost-driven folds of vector code"},
      {.name = "matrix", .description = "the lowering of clang's matrix types"},
      {.name = "fortran-reductions", .description = "flang's array intrinsics"},
      {.name = "unroll", .description = "loop unrolling and peeling"},
      {.name = "inline", .description = "the inliner"},
      {.name = "select", .description = "conditional moves and branches"},
      {.name = "loop-nest", .description = "Polly, interchange, unroll-and-jam and distribution"},
      {.name = "scalar-loop", .description = "unswitching, rotation, hoisting and idioms in loops"},
      {.name = "simplify", .description = "threading, redundant loads, tables and specialization"},
      {.name = "codegen", .description = "the code generator, and the CPU that it tunes for"},
  };
  return all;
}

std::vector<OptionSetting> option_settings(const Knob& knob, int value) {
  std::vector<OptionSetting> all;
  for (const std::string_view option : knob.options) {
    const std::size_t end = option.find('=');
    all.push_back({.name = option.substr(0, end),
                   .word = end == std::string_view::npos ? std::to_string(value)
                                                         : std::string(option.substr(end + 1))});
  }
  return all;
}

std::string_view effect_of(const Knob& knob, int value) {
  if (knob.trial_values.size() == 0) return {};
  return value == 0 || value < knob.llvm_value() ? knob.when_less : knob.when_more;
}

const Knob* find_knob(std::string_view name) {
  const auto found = std::ranges::find(knobs(), name, [](KnobId knob) { return knob->name; });
  return found == knobs().end() ? nullptr : found->operator->();
}

KnobId knob_named(std::string_view name) {
  if (const Knob* knob = find_knob(name)) return *knob;
  throw Error("unknown knob '{}'", name);
}

const Transform* find_transform(std::string_view name) {
  const auto found = std::ranges::find(transforms(), name, &Transform::name);
  return found == transforms().end() ? nullptr : &*found;
}

}  // namespace truecost
