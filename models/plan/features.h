// What can be told of a piece of code without running it, and conditions on that.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

/// The code is a loop's body, a select's loop or block, a call's callee, or a function. What does
/// not apply to it is 0. Stores and plans hold their names.
enum class Feature : std::uint8_t {
  kSize,
  kBranches,
  kSelects,
  kLoads,
  kStores,
  kIndirectLoads,
  kTableAccesses,
  kCalls,
  kProducts,
  kRealOperations,
  kVectorOperations,
  kNarrowestBits,
  kWidestBits,
  kLoops,
  kScalarCost,
  kVectorCost,
  kVectorBits,
  kDepth,
  kExits,
  kCarried,
  kTrips,
  kUnrolledSize,
  kOnRecurrence,
  kEqualityTests,
  kRealTests,
  kLoadedTests,
  kConstantArguments,
  kLocalArguments,
  kCallers,
  kCallerSize,
  kLocalBytes,
};
inline constexpr std::size_t kFeatureCount = static_cast<std::size_t>(Feature::kLocalBytes) + 1;

struct Features {
  std::array<int, kFeatureCount> values{};

  int& operator[](Feature feature) { return values.at(static_cast<std::size_t>(feature)); }
  int operator[](Feature feature) const { return values.at(static_cast<std::size_t>(feature)); }
  auto operator<=>(const Features&) const = default;
};

/// Such as "size=12 loads=2", without those that are 0.
std::string to_text(const Features& features);
/// It passes over names that it does not know.
Features parse_features(std::string_view text);

struct Bound {
  Feature feature = Feature::kSize;
  /// Otherwise the feature is below the limit.
  bool is_least = false;
  int limit = 0;

  auto operator<=>(const Bound&) const = default;
};

struct Condition {
  /// All must hold.
  std::vector<Bound> bounds;

  [[nodiscard]] bool empty() const { return bounds.empty(); }
  [[nodiscard]] bool holds(const Features& features) const;
  /// Keeps the tighter of two bounds of one kind.
  [[nodiscard]] Condition with(Bound bound) const;
  auto operator<=>(const Condition&) const = default;
};

/// Such as "size < 40 and loads >= 2".
std::string to_text(const Condition& condition);
/// Throws Error.
Condition parse_condition(std::string_view text);
/// Such as "fewer than 40 instructions and at least 2 loads".
std::string in_words(const Condition& condition);

}  // namespace truecost
