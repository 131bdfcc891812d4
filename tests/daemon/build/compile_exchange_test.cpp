#include "daemon/build/compile_exchange.h"

#include <gtest/gtest.h>

namespace truecost {
namespace {

TEST(CompileExchange, AnswersOnlyTheBuildThatIsGoingOn) {
  CompileExchange exchange;
  std::string used;
  const auto planner = [](const PlanRequest& request) {
    return PluginPlan{.watch = {request.compile.compiler}};
  };
  const std::vector<CompileReport> reports = exchange.host(planner, [&](const std::string& token) {
    used = token;
    EXPECT_EQ(exchange.plan_for({.compile = {"clang"}, .job_token = token}),
              PluginPlan{.watch = {"clang"}});
    EXPECT_FALSE(exchange.plan_for({.job_token = "other"}));
    EXPECT_FALSE(exchange.report({.job_token = "other"}));
    EXPECT_TRUE(exchange.report({.job_token = token}));
  });
  EXPECT_EQ(reports.size(), 1U);
  EXPECT_FALSE(exchange.plan_for({.job_token = used}));
  EXPECT_FALSE(exchange.plan_for({}));
}

}  // namespace
}  // namespace truecost
