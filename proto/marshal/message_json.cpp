#include "proto/marshal/message_json.h"

#include <google/protobuf/util/json_util.h>

#include "support/error.h"

namespace truecost {

namespace util = google::protobuf::util;

std::string to_json(const google::protobuf::Message& message) {
  util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  if (const auto status = util::MessageToJsonString(message, &text, options); !status.ok()) {
    throw Error("cannot write a {}: {}", message.GetTypeName(), status.ToString());
  }
  return text;
}

void parse_json(const std::string& text, google::protobuf::Message& message) {
  util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (const auto status = util::JsonStringToMessage(text, &message, options); !status.ok()) {
    throw Error("cannot read a {}: {}", message.GetTypeName(), status.ToString());
  }
}

}  // namespace truecost
