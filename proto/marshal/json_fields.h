// A message as a JSON value that can be added to.
#pragma once

#include <google/protobuf/message.h>

#include <nlohmann/json_fwd.hpp>

namespace truecost {

/// As in Protobuf's own mapping, but with zeros and empty lists, so that a script can count on each
/// key, and with no quotes around 64-bit numbers.
nlohmann::json json_fields(const google::protobuf::Message& message);

}  // namespace truecost
