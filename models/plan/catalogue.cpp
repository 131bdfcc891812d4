#include "models/plan/catalogue.h"

#include <algorithm>
#include <vector>

#include "support/error.h"

namespace truecost {
std::span<const Transform> transforms() {
  static const std::vector<Transform> all = {
      {.name = "loop-vectorize",
       .description = "the loop vectorizer",
       .in_plain_words = "vector loops"},
      {.name = "early-exit",
       .description = "the loop vectorizer, on loops with several exits",
       .in_plain_words = "vector searches"},
      {.name = "slp",
       .description = "the straight-line vectorizer",
       .in_plain_words = "vectors outside loops"},
      {.name = "vector-combine",
       .description = "cost-driven folds of vector code",
       .in_plain_words = "vector shuffles"},
      {.name = "matrix",
       .description = "the lowering of clang's matrix types",
       .in_plain_words = "matrix tiles"},
      {.name = "fortran-reductions",
       .description = "flang's array intrinsics",
       .in_plain_words = "array intrinsics"},
      {.name = "unroll",
       .description = "loop unrolling and peeling",
       .in_plain_words = "unrolling"},
      {.name = "inline", .description = "the inliner", .in_plain_words = "inlining"},
      {.name = "select",
       .description = "conditional moves and branches",
       .in_plain_words = "branches against conditional moves"},
      {.name = "loop-nest",
       .description = "Polly, interchange, unroll-and-jam and distribution",
       .in_plain_words = "the order of nested loops"},
      {.name = "scalar-loop",
       .description = "unswitching, rotation, hoisting and idioms in loops",
       .in_plain_words = "the shape of loops"},
      {.name = "simplify",
       .description = "threading, redundant loads, tables and specialization",
       .in_plain_words = "copying and sharing code"},
      {.name = "codegen",
       .description = "the code generator, and the CPU that it tunes for",
       .in_plain_words = "instruction choice and layout"},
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

std::string effect_of(const Knob& knob, int value) {
  const bool is_less =
      knob.turning_point ? value < *knob.turning_point : value == 0 || value < knob.llvm_value();
  const std::string_view sentence = is_less ? knob.when_less : knob.when_more;
  if (sentence.empty()) return fmt::format("has LLVM's usual {}", kind_of_change(knob));
  return fmt::format(fmt::runtime(sentence), value);
}

std::string_view kind_of_change(const Knob& knob) {
  if (const Transform* transform = find_transform(knob.transform)) return transform->in_plain_words;
  return knob.name.starts_with("profile.") ? "use of the profile" : "costs of instructions";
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
