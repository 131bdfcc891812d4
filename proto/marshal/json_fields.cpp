#include "proto/marshal/json_fields.h"

#include <nlohmann/json.hpp>

namespace truecost {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using Json = nlohmann::json;

/// `index` counts only in a list.
Json value_of(const Message& message, const FieldDescriptor* field, int index) {
  const Reflection& fields = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) {
    return field->is_repeated() ? (fields.*repeated)(message, field, index)
                                : (fields.*single)(message, field);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat);
    case FieldDescriptor::CPPTYPE_BOOL:
      return get(&Reflection::GetBool, &Reflection::GetRepeatedBool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return get(&Reflection::GetEnum, &Reflection::GetRepeatedEnum)->name();
    case FieldDescriptor::CPPTYPE_STRING:
      return get(&Reflection::GetString, &Reflection::GetRepeatedString);
    default:
      return json_fields(field->is_repeated() ? fields.GetRepeatedMessage(message, field, index)
                                              : fields.GetMessage(message, field));
  }
}

}  // namespace

Json json_fields(const Message& message) {
  Json json = Json::object();
  for (int number = 0; number < message.GetDescriptor()->field_count(); ++number) {
    const FieldDescriptor* field = message.GetDescriptor()->field(number);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    Json& value = json[field->name()];
    if (!field->is_repeated()) {
      value = value_of(message, field, 0);
      continue;
    }
    value = field->is_map() ? Json::object() : Json::array();
    for (int index = 0; index < message.GetReflection()->FieldSize(message, field); ++index) {
      Json element = value_of(message, field, index);
      if (field->is_map()) {
        value[element["key"].dump()] = element["value"];
      } else {
        value.push_back(std::move(element));
      }
    }
  }
  return json;
}

}  // namespace truecost
