// Messages as JSON text, which is how the store and the plugin hold them.
#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace truecost {

std::string to_json(const google::protobuf::Message& message);
/// Passes over fields that a later version added. Throws Error for text that is not the message.
void parse_json(const std::string& text, google::protobuf::Message& message);

}  // namespace truecost
