// Every decision that can be overridden, declared once. Search, plugin, wrapper, reports and docs
// all follow this catalogue.
#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

/// The narrowest place where a knob can be set.
enum class Scope : std::uint8_t { kFile, kFunction, kSite };

/// What a function must hold for a knob to have something to decide there.
enum class Subject : std::uint8_t {
  /// The knob's transform knows, or else its pass says so in a remark.
  kNone,
  kBranches,
  /// A branch on "a and b" or "a or b".
  kJoinedCondition,
  /// A branch that leads to little more than another branch.
  kChainedCondition,
  kSwitch,
  /// A switch with many cases, in a loop.
  kDispatch,
  /// A scalar select, minimum or maximum.
  kChoice,
  /// A loop that addresses memory by its counters.
  kIndexedLoop,
  kBranchyLoop,
  /// A loop with more values to keep than there are registers.
  kCrowdedLoop,
  kLongBlock,
  /// A call that not every run of the function makes.
  kConditionalCall,
  kWideDivision,
  kDoubleShift,
  kConstantProduct,
  kGather,
};

struct Knob;

/// A knob at one value, for a whole function.
struct Companion {
  const Knob* knob;
  int value;
};

struct Knob {
  std::string_view name;
  /// The transform that it steers. Empty for one that bears on any, as a cost does.
  std::string_view transform;
  std::string_view description;
  /// What it does to a function below and above LLVM's own value. Each is a sentence for a C
  /// programmer, less its subject, in which {} stands for the value.
  std::string_view when_less;
  std::string_view when_more;
  /// Where LLVM's own value depends on the code or the CPU: the value from which `when_more` holds.
  /// Without it, LLVM's own is the last trial value.
  std::optional<int> turning_point;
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

  // A knob with `options`, a `pass` or a `cpu_feature` needs no code of its own in the plugin.
  /// LLVM's options, as "NAME", which takes the knob's value, or as "NAME=WORD". They are set
  /// unless the knob has LLVM's own value: while `pass` runs on the function, or else while the
  /// code generator does.
  std::initializer_list<const char*> options;
  /// One of the optimizer's passes, or for the transform "codegen" one of the code generator's.
  /// With no `options`, 0 skips it.
  std::string_view pass;
  /// A tuning feature of x86 CPUs, which 1 adds and 0 removes.
  std::string_view cpu_feature;
  /// It is offered where the optimized function has this, or where `pass` makes that remark.
  Subject subject = Subject::kNone;
  std::string_view remark;

  /// It may only pay beside these, so it is also tried with them.
  std::initializer_list<Companion> pays_with;
  /// Other LLVM options that make the same decision. Where the user gives one, the knob is idle.
  std::initializer_list<const char*> yields_to;
  /// Any knob can change a floating-point result where the compiler is free to choose one. This
  /// knob can also do so in strict code, so no flag frees it there. For one that keeps operations,
  /// that is x87 code, which rounds wherever a register is spilled.
  bool changes_strict_fp = false;
  /// It acts before inlining ends, so it can change other functions than its own.
  bool acts_early = false;
  /// It acts before the passes that prepare for inlining, too.
  bool acts_from_start = false;
  /// It can change no result: it only places and orders instructions, or withdraws other knobs.
  bool keeps_operations = false;
  /// It is idle unless the code has a profile.
  bool needs_profile = false;
  /// A value that makes some CPUs lower the clock of the whole core.
  std::optional<int> slows_core_at;

  /// Such a knob is offered wherever it can act, and with the value that is in force.
  [[nodiscard]] constexpr bool knows_llvm_value() const { return !turning_point; }
  [[nodiscard]] constexpr int llvm_value() const { return *std::rbegin(trial_values); }
  [[nodiscard]] constexpr bool is_in_codegen() const { return transform == "codegen"; }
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
  /// For a user who follows a job.
  std::string_view in_plain_words;
};

struct OptionSetting {
  std::string_view name;
  std::string word;
};

/// The knob's `options` at this value.
std::vector<OptionSetting> option_settings(const Knob& knob, int value);

/// `when_less` or `when_more`, or where that is empty, that LLVM has its way.
std::string effect_of(const Knob& knob, int value);
/// Such as "unrolling".
std::string_view kind_of_change(const Knob& knob);

std::span<const KnobId> knobs();
std::span<const Transform> transforms();
/// For a name from outside the program. Throws Error for an unknown one.
KnobId knob_named(std::string_view name);
/// Null for an unknown name.
const Knob* find_knob(std::string_view name);
const Transform* find_transform(std::string_view name);

}  // namespace truecost
