// Every decision that can be overridden, declared once. Search, plugin, wrapper, reports and docs
// all follow this catalogue.
#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

namespace truecost {

/// The narrowest place where a knob can be set.
enum class Scope : std::uint8_t { kFile, kFunction, kSite };

struct Knob {
  std::string_view name;
  /// The transform that it steers. Empty for one that bears on any, as a cost does.
  std::string_view transform;
  std::string_view description;
  Scope scope = Scope::kFunction;
  int min = 0;
  int max = 1;
  bool power_of_two = false;
  /// What the search and sweeps try, the most promising first.
  std::initializer_list<int> trial_values;
  /// How often it pays where it is consulted, from 0 to 1: the search's first guess.
  double promise = 0.5;
  /// It works by overriding TargetTransformInfo.
  bool tti = false;
  /// It is a percentage of LLVM's cost, and takes a CostMatch.
  bool is_cost = false;
  /// It moves time between functions, so only a whole run can judge it.
  bool moves_time = false;
  /// For a knob that no plugin can reach: the option that the wrapper passes, followed by "=" and
  /// the value, and the flag that goes before it, such as "-mmlir". The last trial value is the
  /// compiler's own.
  std::string_view compiler_option;
  std::string_view compiler_option_prefix;
  /// For a knob that is one of LLVM's own options: the plugin sets it while the transform runs on
  /// the function, unless the user has.
  std::string_view llvm_option;
  /// Likewise for one of the code generator's, while that runs on the function.
  std::string_view codegen_option;
  /// Other LLVM options that make the same decision. Where the user gives one, the knob is idle.
  std::initializer_list<const char*> yields_to;
  /// Any knob can change a floating-point result where the compiler is free to choose one. This
  /// knob can also do so in strict code, so no flag frees it there. For one that keeps operations,
  /// that is x87 code, which rounds wherever a register is spilled.
  bool changes_strict_fp = false;
  /// It acts before inlining ends, so it can change other functions than its own.
  bool acts_early = false;
  /// It can change no result: it only places and orders instructions, or withdraws other knobs.
  bool keeps_operations = false;
  /// It is idle unless the code has a profile.
  bool needs_profile = false;
  /// A value that makes some CPUs lower the clock of the whole core.
  std::optional<int> slows_core_at;
};

/// Refers to a knob of knobs.h, and sorts by its name.
class KnobId {
 public:
  /// A knob with no name, for a key that is only a place.
  constexpr KnobId() = default;
  constexpr KnobId(const Knob& knob) : knob_(&knob) {}
  KnobId(const Knob&&) = delete;

  constexpr operator const Knob&() const { return *knob_; }
  constexpr const Knob* operator->() const { return knob_; }
  friend constexpr bool operator==(KnobId one, KnobId other) { return one.knob_ == other.knob_; }
  friend constexpr auto operator<=>(KnobId one, KnobId other) { return one->name <=> other->name; }

 private:
  static constexpr Knob kNone{};
  const Knob* knob_ = &kNone;
};

struct Transform {
  /// As `truecost sweep` takes it.
  std::string_view name;
  std::string_view description;
};

std::span<const KnobId> knobs();
std::span<const Transform> transforms();
/// For a name from outside the program. Throws Error for an unknown one.
KnobId knob_named(std::string_view name);
/// Null for an unknown name.
const Knob* find_knob(std::string_view name);
const Transform* find_transform(std::string_view name);

}  // namespace truecost
