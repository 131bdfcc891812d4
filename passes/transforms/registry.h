// Turns registry.def into the table that the driver follows.
#pragma once

#include "passes/compat/instrumentation.h"
#include "passes/transforms/steering.h"

namespace truecost::passes {

/// Where hooks run that belong to none of LLVM's passes.
namespace point {
inline constexpr StringLiteral kBeforePropagation = "before constants go from function to function";
inline constexpr StringLiteral kAfterInlining = "after inlining";
inline constexpr StringLiteral kBeforeVectorizer = "before the vectorizer";
inline constexpr StringLiteral kEnd = "end";
}  // namespace point

enum class Action : std::uint8_t { kSteer, kHook };
using SteeringMaker = std::unique_ptr<Steering> (*)(const PassContext&);

template <typename T>
std::unique_ptr<Steering> make_steering(const PassContext& context) {
  return T::is_needed(context) ? std::make_unique<T>(context) : nullptr;
}

struct RegistryEntry {
  const SteeringMaker& make;
  std::string_view transform;
  Action action;
  StringLiteral when;
  KnobId enable_knob;
};

/// For a pass that a knob names, where no transform steers it.
extern const SteeringMaker kNamedPass;

#define TRANSFORM(maker, ...) extern const SteeringMaker maker;
#include "passes/transforms/registry.def"

inline constexpr RegistryEntry kRegistry[] = {
#define TRANSFORM(...) {__VA_ARGS__},
#include "passes/transforms/registry.def"
};

}  // namespace truecost::passes
