// Turns the types of models/records into messages, bytes and JSON, and back.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace google::protobuf {
class Message;
}

namespace truecost {

enum class Encoding : std::uint8_t { kBytes, kJson };

/// Defined for the types at the end of marshal.cpp.
template <typename Native>
struct Marshal {
  static void write(const Native& native, google::protobuf::Message& message);
  /// This and decode throw Error for what is not such a message, or names an unknown knob. They
  /// pass over fields that a later version added.
  static Native read(const google::protobuf::Message& message);
  static std::string encode(const Native& native, Encoding encoding);
  static Native decode(const std::string& text, Encoding encoding);
  /// As json_fields.h has it.
  static nlohmann::json all_fields(const Native& native);
};

template <typename Native>
void to_message(const Native& native, google::protobuf::Message* message) {
  Marshal<Native>::write(native, *message);
}
template <typename Native>
Native from_message(const google::protobuf::Message& message) {
  return Marshal<Native>::read(message);
}

template <typename Native>
std::string to_bytes(const Native& native) {
  return Marshal<Native>::encode(native, Encoding::kBytes);
}
template <typename Native>
Native from_bytes(const std::string& bytes) {
  return Marshal<Native>::decode(bytes, Encoding::kBytes);
}

/// Equal values give equal text.
template <typename Native>
std::string to_json(const Native& native) {
  return Marshal<Native>::encode(native, Encoding::kJson);
}
template <typename Native>
Native from_json(const std::string& text) {
  return Marshal<Native>::decode(text, Encoding::kJson);
}

}  // namespace truecost
