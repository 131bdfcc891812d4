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
      {.name = "codegen", .description = "alignment and scheduling in the code generator"},
  };
  return all;
}

const Knob* find_knob(std::string_view name) { return find_by_name(knobs(), name); }

const Transform* find_transform(std::string_view name) { return find_by_name(transforms(), name); }

}  // namespace truecost
