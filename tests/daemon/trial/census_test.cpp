#include "daemon/trial/census.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "models/plan/milestones.h"

namespace truecost {
namespace {

using Milestones = std::vector<std::optional<std::string>>;

/// What a place reports that is visited at a steady pace between two times.
std::string reports(const std::string& place, double visits, double from = 0, double until = 8) {
  std::string text;
  for (int count = 1; count <= visits; count *= 2) {
    const double seconds = std::lerp(from, until, (count - 1) / visits);
    text += fmt::format("\n{} {} {} {:.0f}\n", kCensusWord, place, count, 1e6 * seconds);
  }
  return text;
}

Census census(const std::string& output) { return {output, Seconds(8)}; }

TEST(Census, TakesThePlaceThatIsVisitedAllAlongAndLeast) {
  const std::string output = reports("setup", 20, 0, 0.01) + "the program's own 1 2" +
                             reports("inner", 5000) + reports("outer", 100) + reports("main", 1) +
                             reports("burst", 50, 5, 5.1);
  EXPECT_EQ(choose_milestones({census(output)}), Milestones{"outer"});
}

TEST(Census, TakesNoPlaceThatAnyCommandVisitsOften) {
  EXPECT_EQ(choose_milestones(
                {census(reports("both", 100) + reports("own", 900)), census(reports("both", 1e7))}),
            (Milestones{"own", std::nullopt}));
}

}  // namespace
}  // namespace truecost
