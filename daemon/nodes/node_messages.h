// Converts commands and measurements between their native types and messages.
#pragma once

#include <truecost/v1/node.pb.h>

#include "daemon/perf/meter.h"

namespace truecost {

using StandInMessages = google::protobuf::RepeatedPtrField<v1::StandIn>;

v1::Caller to_message(const Surroundings& surroundings);
Surroundings from_message(const v1::Caller& caller);

StandInMessages to_message(const Isolation::StandIns& copies);
Isolation::StandIns from_message(const StandInMessages& messages);

v1::NodeCommand to_message(const Command& command);
Command from_message(const v1::NodeCommand& message);

v1::NodeMeasurement to_message(const Measurement& measured);
Measurement from_message(const v1::NodeMeasurement& message);

}  // namespace truecost
