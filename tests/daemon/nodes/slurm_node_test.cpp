// A shell stands in for srun.
#include "daemon/nodes/slurm_node.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace truecost {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Command greeting_then(const std::string& rest) {
  return {.text = R"(echo a prolog; echo '{"facts": {"host": "n1"}}'; read request; )" + rest,
          .surroundings = {.directory = "/"}};
}

TEST(SlurmNode, PassesOverAPrologAndTakesAnAnswer) {
  SlurmNode node(greeting_then(R"(echo '{"dates": [7]}')"));
  ASSERT_TRUE(node.wait_until_ready(Seconds(60)));
  EXPECT_EQ(node.facts().host, "n1");
  EXPECT_THAT(node.dates_of({"a"}), testing::ElementsAre(7));
}

TEST(SlurmNode, IsLostWhenItEndsOrSendsNonsense) {
  for (const auto& [rest, cause] : {std::pair("echo preempted >&2", "preempted"),
                                    std::pair("echo '{ nonsense'", "broken answer")}) {
    SlurmNode node(greeting_then(rest));
    ASSERT_TRUE(node.wait_until_ready(Seconds(60)));
    EXPECT_THAT([&] { node.dates_of({"a"}); }, ThrowsMessage<NodeLost>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace truecost
