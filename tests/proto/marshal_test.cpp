#include "proto/marshal/marshal.h"

#include <google/protobuf/util/message_differencer.h>
#include <gtest/gtest.h>

#include "models/records/checkpoint.h"
#include "models/records/compile.h"
#include "models/records/evidence.h"
#include "models/records/measurement.h"
#include "truecost/v1/checkpoint.pb.h"
#include "truecost/v1/compile_log.pb.h"
#include "truecost/v1/evidence.pb.h"
#include "truecost/v1/node.pb.h"
#include "truecost/v1/service.pb.h"

namespace truecost {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// Newer versions of Protobuf overload these methods.
using PutText = void (google::protobuf::Reflection::*)(google::protobuf::Message*,
                                                       const google::protobuf::FieldDescriptor*,
                                                       std::string) const;

std::string text_for(const std::string& field) {
  if (field == "when") return "size < 9";
  if (field == "features") return "size=9";
  return field.find("knob") != std::string::npos || field == "withheld_before_link" ? "cost.cast"
                                                                                    : field;
}

/// Sets every field but a plan's `watch`, and of each oneof the one that `choice` picks.
void fill(Message& message, int choice) {
  const Reflection& fields = *message.GetReflection();
  for (int index = 0; index < message.GetDescriptor()->field_count(); ++index) {
    const FieldDescriptor* field = message.GetDescriptor()->field(index);
    const auto* oneof = field->real_containing_oneof();
    // An offer has no value.
    const bool is_unused = field->name() == "watch" || (choice < 0 && field->name() == "value");
    if (is_unused || (oneof != nullptr && oneof->field(choice % oneof->field_count()) != field))
      continue;
    const auto put = [&](auto set, auto add, const auto& value) {
      (fields.*(field->is_repeated() ? add : set))(&message, field, value);
    };
    const int number = field->name() == "format_version" ? 1 : field->number();
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        put(&Reflection::SetInt32, &Reflection::AddInt32, number);
        break;
      case FieldDescriptor::CPPTYPE_INT64:
        put(&Reflection::SetInt64, &Reflection::AddInt64, number);
        break;
      case FieldDescriptor::CPPTYPE_UINT32:
        put(&Reflection::SetUInt32, &Reflection::AddUInt32, number);
        break;
      case FieldDescriptor::CPPTYPE_UINT64:
        put(&Reflection::SetUInt64, &Reflection::AddUInt64, number);
        break;
      case FieldDescriptor::CPPTYPE_DOUBLE:
        put(&Reflection::SetDouble, &Reflection::AddDouble, number);
        break;
      case FieldDescriptor::CPPTYPE_BOOL:
        put(&Reflection::SetBool, &Reflection::AddBool, true);
        break;
      case FieldDescriptor::CPPTYPE_ENUM:
        put(&Reflection::SetEnumValue, &Reflection::AddEnumValue, 2);
        break;
      case FieldDescriptor::CPPTYPE_STRING:
        put(static_cast<PutText>(&Reflection::SetString),
            static_cast<PutText>(&Reflection::AddString), text_for(std::string(field->name())));
        break;
      default:
        fill(field->is_repeated() ? *fields.AddMessage(&message, field)
                                  : *fields.MutableMessage(&message, field),
             field->name() == "override" ? -1 : choice);
    }
  }
}

template <typename Native, typename Type>
void expect_round_trip() {
  for (int choice = 0; choice < 4; ++choice) {
    Type sent;
    fill(sent, choice);
    Type received;
    to_message(from_message<Native>(sent), &received);
    google::protobuf::util::MessageDifferencer differencer;
    std::string differences;
    differencer.ReportDifferencesToString(&differences);
    EXPECT_TRUE(differencer.Compare(sent, received)) << sent.GetTypeName() << ": " << differences;
  }
}

TEST(Marshal, EveryFieldOfAMessageHasItsMember) {
  expect_round_trip<CompileReport, v1::ReportCompileRequest>();
  expect_round_trip<DaemonStatus, v1::GetStatusResponse>();
  expect_round_trip<Evidence, v1::Evidence>();
  expect_round_trip<JobEvent, v1::JobEvent>();
  expect_round_trip<JobSpec, v1::JobSpec>();
  expect_round_trip<NodeReply, v1::NodeReply>();
  expect_round_trip<NodeRequest, v1::NodeRequest>();
  expect_round_trip<PlanRequest, v1::GetPlanRequest>();
  expect_round_trip<PlanSet, v1::PlanSet>();
  expect_round_trip<SweepCheckpoint, v1::SweepCheckpoint>();
  expect_round_trip<TuneCheckpoint, v1::TuneCheckpoint>();
  expect_round_trip<UnitLog, v1::UnitLog>();
}

}  // namespace
}  // namespace truecost
