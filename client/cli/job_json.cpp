#include "client/cli/job_json.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/cli/job_text.h"
#include "models/error.h"

namespace truecost {
namespace {

using Json = nlohmann::json;

/// Zeros and empty lists too, so that a script can count on each key.
Json all_fields(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string text;
  if (const auto status = MessageToJsonString(message, &text, options); !status.ok()) {
    throw Error("cannot write a result as JSON: {}", status.ToString());
  }
  return Json::parse(text);
}

void flatten(const v1::Speedup& speedup, Json& into) {
  into["speedup"] = speedup.value();
  into["interval"] = {speedup.low(), speedup.high()};
  into["pairs"] = speedup.pairs();
}

Json tune_json(const v1::TuneResult& result) {
  Json json = all_fields(result);
  flatten(result.speedup(), json);
  json["plan"] = all_fields(result.plan());
  return json;
}

Json sweep_json(const v1::SweepResult& result) {
  Json json = all_fields(result);
  for (int index = 0; index < result.points_size(); ++index) {
    Json& point = json["points"][index];
    flatten(result.points(index).speedup(), point);
    if (!result.points(index).has_predicted_cost()) point["predicted_cost"] = nullptr;
  }
  return json;
}

Json calibration_json(const v1::CalibrateResult& result) {
  Json json = all_fields(result);
  json["accepted"] = std::ranges::any_of(result.models(), &v1::Model::accepted);
  for (int index = 0; index < result.models_size(); ++index) {
    json["models"][index]["version"] = result.models(index).version();
  }
  return json;
}

}  // namespace

std::string result_json(const v1::Job& job) {
  Json json;
  if (job.has_tune()) json = tune_json(job.tune());
  if (job.has_sweep()) json = sweep_json(job.sweep());
  if (job.has_calibrate()) json = calibration_json(job.calibrate());
  json["job"] = job.id();
  json["target"] = job.target();
  return json.dump(2) + '\n';
}

std::string report_json(const std::vector<ReportedJob>& jobs) {
  Json list = Json::array();
  for (const auto& [job, outcomes] : jobs) {
    Json& json = list.emplace_back(all_fields(job));
    // Protobuf's own mapping puts 64-bit numbers in quotes.
    json["id"] = job.id();
    json["created_unix_seconds"] = job.created_unix_seconds();
    json["state"] = state_name(job);
    json["outcomes"] = outcomes;
    if (job.has_tune()) json["tune"] = tune_json(job.tune());
    if (job.has_sweep()) json["sweep"] = sweep_json(job.sweep());
    if (job.has_imported()) json["imported"] = {{"file", job.imported().file()}};
    if (job.has_calibrate()) json["calibrate"] = calibration_json(job.calibrate());
  }
  return Json{{"jobs", list}}.dump(2) + '\n';
}

}  // namespace truecost
