#include "daemon/build/compile_exchange.h"

#include <fmt/format.h>

#include <random>
#include <utility>

namespace truecost {

std::vector<CompileReport> CompileExchange::host(
    Planner planner, const std::function<void(const std::string& token)>& build) {
  std::random_device random;
  const std::string token = fmt::format("{:08x}{:08x}", random(), random());
  {
    const std::scoped_lock lock(mutex_);
    token_ = token;
    planner_ = std::move(planner);
  }
  try {
    build(token);
  } catch (...) {
    close();
    throw;
  }
  return close();
}

std::vector<CompileReport> CompileExchange::close() {
  const std::scoped_lock lock(mutex_);
  token_.clear();
  planner_ = nullptr;
  return std::exchange(reports_, {});
}

std::optional<PluginPlan> CompileExchange::plan_for(const PlanRequest& request) {
  const std::scoped_lock lock(mutex_);
  if (token_.empty() || request.job_token != token_) return std::nullopt;
  return planner_(request);
}

bool CompileExchange::report(const CompileReport& request) {
  const std::scoped_lock lock(mutex_);
  if (token_.empty() || request.job_token != token_) return false;
  reports_.push_back(request);
  return true;
}

}  // namespace truecost
