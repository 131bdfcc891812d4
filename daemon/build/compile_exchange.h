// Where a job's build meets the wrappers that it starts: they fetch the candidate here, and tell
// what they compiled.
//
// The job's thread calls host(); RPC threads call the rest. The mutex guards all fields.
#pragma once

#include <truecost/v1/service.pb.h>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace truecost {

class CompileExchange {
 public:
  using Planner = std::function<v1::Plan(const v1::Compile&)>;

  /// Calls `build` with a fresh token, answers that token from `planner` until it returns, and
  /// gives the reports that came with it.
  std::vector<v1::ReportCompileRequest> host(
      Planner planner, const std::function<void(const std::string& token)>& build);

  /// Nothing, or false, when the token is not that of the build that is going on.
  std::optional<v1::Plan> plan_for(const v1::GetPlanRequest& request);
  bool report(const v1::ReportCompileRequest& request);

 private:
  std::vector<v1::ReportCompileRequest> close();

  std::mutex mutex_;
  std::string token_;
  Planner planner_;
  std::vector<v1::ReportCompileRequest> reports_;
};

}  // namespace truecost
