#include "client/cli/report/job_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/cli/report/mispredictions.h"
#include "client/cli/report/rejections.h"
#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"
#include "proto/marshal/marshal.h"

namespace truecost {
namespace {

using Json = nlohmann::json;

Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

template <typename Native>
Json all_fields(const Native& native) {
  return Marshal<Native>::all_fields(native);
}

void flatten(const Speedup& speedup, Json& into) {
  into["speedup"] = speedup.value;
  into["interval"] = {speedup.low, speedup.high};
  into["pairs"] = speedup.pairs;
}

/// `json` holds the job's fields.
void adapt_result(const Job& job, Json& json) {
  if (job.tune) {
    Json& tune = json["tune"];
    flatten(job.tune->speedup, tune);
    for (int index = 0; const HotFunction& function : job.tune->functions) {
      Json& own = tune["functions"][index++];
      own["llvm"] = decisions_text(function, /*ours=*/false);
      own["ours"] = decisions_text(function, /*ours=*/true);
    }
  }
  if (job.sweep) {
    for (int index = 0; const SweepPoint& point : job.sweep->points) {
      Json& own = json["sweep"]["points"][index++];
      flatten(point.speedup, own);
      own["predicted_cost"] = or_null(point.predicted_cost);
      if (!point.changed) own.erase("plan");
    }
  }
  if (job.calibrate) {
    json["calibrate"]["accepted"] = std::ranges::any_of(job.calibrate->models, &Model::accepted);
  }
}

void add_candidates(const StoreReader& store, const Job& job, Json& json) {
  json["outcomes"] = store.trial_outcomes(job.id);

  Rejections rejections = rejections_of(store, job);
  json["settings_with_same_code"] = rejections.same_code;
  Json& rejected = json["rejected"] = Json::array();
  for (Rejection& each : rejections.listed) {
    Json& own = rejected.emplace_back();
    own["function"] = std::move(each.function);
    own["setting"] = std::move(each.setting);
    own["reason"] = std::move(each.reason);
    own["speedup"] = each.speedup ? Json(each.speedup->value) : Json();
  }
}

}  // namespace

std::string result_json(const Job& job) {
  Json whole = all_fields(job);
  adapt_result(job, whole);
  Json json;
  for (const char* kind : {"tune", "sweep", "calibrate", "check"}) {
    if (whole.contains(kind)) json = std::move(whole[kind]);
  }
  json["job"] = job.id;
  json["target"] = job.target;
  json["machine"] = all_fields(job.machine);
  return json.dump(2) + '\n';
}

Json job_json(const StoreReader& store, const Job& job, bool with_candidates) {
  Json json = all_fields(job);
  adapt_result(job, json);
  json["state"] = state_name(job);
  json["compiler"] = compiler_of(job);
  if (with_candidates) add_candidates(store, job, json);
  Json& mispredictions = json["mispredictions"] = Json::array();
  for (const Misprediction& each : mispredictions_of(job)) {
    mispredictions.push_back({{"function", each.function},
                              {"symbol", each.symbol},
                              {"unit", each.unit},
                              {"llvm", each.llvm},
                              {"better", each.better},
                              {"predicted", or_null(each.predicted)},
                              {"measured", each.measured},
                              {"time_lost", each.time_lost}});
  }
  return json;
}

}  // namespace truecost
