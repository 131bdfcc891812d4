// The wrapper's calls to the daemon. Its only file that sees gRPC.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "client/wrapper/command/compile.h"
#include "models/plan/plan.h"
#include "support/error.h"
#include "support/locations.h"

namespace truecost {
class DaemonConnection;
namespace v1 {
class GetPlanRequest;
class GetPlanResponse;
}  // namespace v1
}  // namespace truecost

namespace truecost::wrapper {

struct CompilePlan {
  Plan overrides;
  std::vector<std::string> watch;

  /// It holds more than the target's cost model.
  [[nodiscard]] bool has_own_overrides() const;
  /// As the plugin reads it. Equal plans give equal text.
  [[nodiscard]] std::string json() const;
  static CompilePlan from_json(const std::string& text);
};

struct CompileReport {
  bool failed = false;
  /// The rest is for a job.
  Arguments arguments;
  std::filesystem::path log_directory;
  std::filesystem::path link_log_directory;
};

v1::GetPlanRequest plan_request(const Compile& compile, const Locations& locations);

/// The daemon is down or slow, and has not refused.
class Unanswered : public Error {
 public:
  using Error::Error;
};

/// Calls throw Error when the daemon refuses, or does not answer within the patience.
class PlanClient {
 public:
  struct Options {
    std::chrono::milliseconds patience;
    bool start_daemon = false;
    /// Empty outside a job.
    std::string job_token;
  };

  PlanClient(Locations locations, Options options);
  ~PlanClient();

  v1::GetPlanResponse ask(const v1::GetPlanRequest& request);
  /// The plan has been checked against the catalogue.
  CompilePlan get_plan(const Compile& compile);
  void report(const Compile& compile, const CompileReport& report);

 private:
  template <typename Call>
  void call(Call make_call);

  Locations locations_;
  Options options_;
  std::unique_ptr<DaemonConnection> connection_;
};

}  // namespace truecost::wrapper
