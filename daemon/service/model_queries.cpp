#include "daemon/service/model_queries.h"

namespace truecost {

v1::GetCostResponse find_costs(const std::vector<v1::Model>& models,
                               const v1::GetCostRequest& request) {
  const auto selects = [](const std::string& wanted, const std::string& own) {
    return wanted.empty() || wanted == own;
  };
  v1::GetCostResponse response;
  for (const v1::Model& model : models) {
    for (const v1::Cost& cost : model.costs()) {
      if (!selects(request.knob(), cost.knob()) || !selects(request.op(), cost.op()) ||
          !selects(request.type(), cost.type())) {
        continue;
      }
      v1::GetCostResponse::Answer& answer = *response.add_answers();
      answer.set_version(model.version());
      answer.set_march(model.march());
      answer.set_metric(model.metric());
      *answer.mutable_cost() = cost;
    }
  }
  return response;
}

}  // namespace truecost
