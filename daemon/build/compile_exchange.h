// Where a job's build meets the wrappers that it starts: they fetch the candidate here, and tell
// what they compiled.
//
// The job's thread calls host(); RPC threads call the rest. The mutex guards all fields.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>
#include "models/records/compile.h"

namespace truecost {

class CompileExchange {
 public:
  using Planner = std::function<PluginPlan(const PlanRequest&)>;

  /// Calls `build` with a fresh token, answers that token from `planner` until it returns, and
  /// gives the reports that came with it.
  std::vector<CompileReport> host(Planner planner,
                                  const std::function<void(const std::string& token)>& build);

  /// Nothing, or false, when the token is not that of the build that is going on.
  std::optional<PluginPlan> plan_for(const PlanRequest& request);
  bool report(const CompileReport& request);

 private:
  std::vector<CompileReport> close();

  std::mutex mutex_;
  std::string token_;
  Planner planner_;
  std::vector<CompileReport> reports_;
};

}  // namespace truecost
