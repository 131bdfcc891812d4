#include "models/plan/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <sstream>

#include "support/error.h"

namespace truecost {
namespace {

struct FeatureName {
  std::string_view name;
  /// What it counts.
  std::string_view plural;
};

constexpr std::array<FeatureName, kFeatureCount> kFeatureNames = {{
    {"size", "instructions"},
    {"branches", "branches"},
    {"selects", "choices without a branch"},
    {"loads", "loads"},
    {"stores", "stores"},
    {"indirect-loads", "loads whose address is itself loaded"},
    {"table-accesses", "accesses to a constant table or a local array"},
    {"calls", "calls"},
    {"products", "products and divisions"},
    {"real-operations", "floating-point operations"},
    {"vector-operations", "operations on vectors"},
    {"narrowest-bits", "bits in its narrowest access to memory"},
    {"widest-bits", "bits in its widest access to memory"},
    {"loops", "loops inside it"},
    {"scalar-cost", "units of LLVM's cost"},
    {"vector-cost", "percent of LLVM's cost left with full vectors"},
    {"vector-bits", "bits in a vector register"},
    {"depth", "loops around it"},
    {"exits", "ways out of its loop"},
    {"carried", "values that pass from turn to turn"},
    {"trips", "turns known at compile time"},
    {"unrolled-size", "instructions once it is unrolled"},
    {"on-recurrence", "results that the next turn waits for"},
    {"equality-tests", "tests for equality"},
    {"real-tests", "tests of real numbers"},
    {"loaded-tests", "tests of a value just loaded"},
    {"constant-arguments", "constant arguments"},
    {"local-arguments", "arguments that point to local variables"},
    {"callers", "uses of the callee"},
    {"caller-size", "instructions in the caller"},
    {"local-bytes", "bytes of local variables"},
}};

const FeatureName& names_of(Feature feature) {
  return kFeatureNames.at(static_cast<std::size_t>(feature));
}

std::optional<Feature> feature_named(std::string_view name) {
  const auto* found = std::ranges::find(kFeatureNames, name, &FeatureName::name);
  if (found == kFeatureNames.end()) return std::nullopt;
  return static_cast<Feature>(found - kFeatureNames.begin());
}

}  // namespace

std::string to_text(const Features& features) {
  std::string text;
  for (std::size_t index = 0; index < kFeatureCount; ++index) {
    if (const int value = features.values.at(index))
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", kFeatureNames.at(index).name, value);
  }
  return text;
}

Features parse_features(std::string_view text) {
  Features features;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const std::size_t sign = word.find('=');
    if (const auto feature = feature_named(word.substr(0, sign));
        feature && sign != std::string_view::npos)
      std::from_chars(word.data() + sign + 1, word.data() + word.size(), features[*feature]);
  }
  return features;
}

bool Condition::holds(const Features& features) const {
  return std::ranges::all_of(bounds, [&](const Bound& bound) {
    return (features[bound.feature] >= bound.limit) == bound.is_least;
  });
}

Condition Condition::with(Bound bound) const {
  Condition both = *this;
  const auto like = std::ranges::find_if(both.bounds, [&](const Bound& each) {
    return each.feature == bound.feature && each.is_least == bound.is_least;
  });
  if (like == both.bounds.end()) {
    both.bounds.push_back(bound);
  } else if ((bound.limit > like->limit) == bound.is_least) {
    *like = bound;
  }
  return both;
}

std::string to_text(const Condition& condition) {
  std::string text;
  for (const Bound& bound : condition.bounds) {
    text += fmt::format("{}{} {} {}", text.empty() ? "" : " and ", names_of(bound.feature).name,
                        bound.is_least ? ">=" : "<", bound.limit);
  }
  return text;
}

Condition parse_condition(std::string_view text) {
  Condition condition;
  if (text.empty()) return condition;
  std::istringstream words{std::string(text)};
  for (std::string joint = "and"; !joint.empty(); words >> joint) {
    std::string name;
    std::string sign;
    int limit = 0;
    if (joint != "and" || !(words >> name >> sign >> limit) || (sign != "<" && sign != ">="))
      throw Error("'{}' is no condition such as 'size < 40 and loads >= 2'", text);
    const std::optional<Feature> feature = feature_named(name);
    if (!feature) throw Error("unknown feature '{}'", name);
    condition = condition.with({*feature, sign == ">=", limit});
    joint.clear();
  }
  return condition;
}

std::string in_words(const Condition& condition) {
  std::string text;
  for (const Bound& bound : condition.bounds) {
    std::string amount =
        fmt::format("{} {}", bound.is_least ? "at least" : "fewer than", bound.limit);
    if (bound.limit == 1) amount = bound.is_least ? "some" : "no";
    if (!text.empty()) text += &bound == &condition.bounds.back() ? " and " : ", ";
    text += fmt::format("{} {}", amount, names_of(bound.feature).plural);
  }
  return text;
}

}  // namespace truecost
