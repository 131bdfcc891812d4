// Copies fields between a native type and its message, in either direction.
#pragma once

#include <google/protobuf/message.h>

#include <boost/preprocessor.hpp>
#include <concepts>
#include <optional>

#include "models/plan/plan.h"
#include "support/process/isolation.h"
#include "support/seconds.h"
#include "truecost/v1/node.pb.h"

namespace truecost::marshal {

template <typename Type, typename Plain>
concept Is = std::same_as<std::remove_const_t<Type>, Plain>;
template <typename Type>
concept Optional = Is<Type, std::optional<typename Type::value_type>>;
template <typename Type>
concept List = std::ranges::range<Type> && !std::convertible_to<Type, std::string>;

/// Specialized for each native type by TRUECOST_MESSAGE.
template <typename Native>
struct Fields;
template <typename Type>
concept HasMessage = requires { typename Fields<Type>::Message; };

void copy(const Plan& from, v1::Plan& to);
void copy(const v1::Plan& from, Plan& to);
void copy(const Isolation::StandIns& from, google::protobuf::RepeatedPtrField<v1::StandIn>& to);
void copy(const google::protobuf::RepeatedPtrField<v1::StandIn>& from, Isolation::StandIns& to);
inline void copy(const Isolation& from, google::protobuf::RepeatedPtrField<v1::StandIn>& to) {
  copy(from.stand_ins(), to);
}
inline void copy(const google::protobuf::RepeatedPtrField<v1::StandIn>& from,
                 std::optional<Isolation>& to) {
  Isolation::StandIns stand_ins;
  copy(from, stand_ins);
  if (!stand_ins.empty()) to.emplace(std::move(stand_ins));
}
inline void copy(const KnobId& from, std::string& to) { to = from->name; }
inline void copy(const std::string& from, KnobId& to) {
  if (!from.empty()) to = knob_named(from);
}
inline void copy(const Condition& from, std::string& to) { to = to_text(from); }
inline void copy(const std::string& from, Condition& to) { to = parse_condition(from); }
inline void copy(const Features& from, std::string& to) { to = to_text(from); }
inline void copy(const std::string& from, Features& to) { to = parse_features(from); }
inline void copy(const Seconds& from, double& to) { to = from.count(); }

template <typename From, typename To>
void copy(const From& from, To& to) {
  if constexpr (Optional<To>) {
    copy(from, to.emplace());
  } else if constexpr (HasMessage<From>) {
    Fields<From>::transfer(from, to);
  } else if constexpr (HasMessage<To>) {
    Fields<To>::transfer(to, from);
  } else if constexpr (requires { typename To::mapped_type; }) {
    to.insert(from.begin(), from.end());
  } else if constexpr (requires { to.Add(); }) {
    for (const auto& item : from) copy(item, *to.Add());
  } else if constexpr (List<To>) {
    for (const auto& item : from) {
      typename To::value_type native{};
      copy(item, native);
      to.insert(to.end(), std::move(native));
    }
  } else if constexpr (std::is_enum_v<To>) {
    // A number that no enumerator has must not wrap around to one.
    to = static_cast<To>(static_cast<unsigned>(from) <= UINT8_MAX ? static_cast<int>(from) : 0);
  } else {
    to = static_cast<To>(from);
  }
}

/// Null for what a message leaves out. Each field that is touched costs an allocation, and most of
/// an override's are empty.
template <typename Type>
const auto* present(const Type& value) {
  if constexpr (Optional<Type>) {
    return value ? &*value : nullptr;
  } else if constexpr (Is<Type, std::string> || Is<Type, CostMatch>) {
    return value == Type() ? nullptr : &value;
  } else {
    return &value;
  }
}

}  // namespace truecost::marshal

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, not expressions.
#define TRUECOST_FIELD(member, field)                                           \
  if constexpr (!std::is_const_v<Native>) {                                     \
    if constexpr (requires { message.has_##field(); }) {                        \
      if (message.has_##field()) marshal::copy(message.field(), native.member); \
    } else {                                                                    \
      marshal::copy(message.field(), native.member);                            \
    }                                                                           \
  } else if (const auto* value = present(native.member)) {                      \
    if constexpr (requires { message.mutable_##field(); }) {                    \
      marshal::copy(*value, *message.mutable_##field());                        \
    } else {                                                                    \
      auto number = message.field();                                            \
      marshal::copy(*value, number);                                            \
      message.set_##field(number);                                              \
    }                                                                           \
  }

#define TRUECOST_ENTRY(r, data, entry) \
  BOOST_PP_EXPAND(                     \
      TRUECOST_FIELD BOOST_PP_IIF(BOOST_PP_IS_BEGIN_PARENS(entry), entry, (entry, entry)))

/// Each entry names a member and its field, or is `(member, field)` where their names differ.
#define TRUECOST_MESSAGE(NativeType, MessageType, ...)                                \
  template <>                                                                         \
  struct Fields<NativeType> {                                                         \
    using Message = v1::MessageType;                                                  \
    template <Is<NativeType> Native>                                                  \
    static void transfer(Native& native, Is<Message> auto& message) {                 \
      BOOST_PP_SEQ_FOR_EACH(TRUECOST_ENTRY, _, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
    }                                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)
