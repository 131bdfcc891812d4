#include "models/analysis/dependence.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace truecost {
namespace {

bool crosses_by_trying_all(const std::vector<LoopWalk>& loops, ByteRange apart) {
  std::vector<std::int64_t> distances(loops.size());
  for (std::size_t i = 0; i < loops.size(); ++i) distances[i] = -loops[i].most_apart;
  for (std::size_t carry = 0; carry < loops.size();) {
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < loops.size(); ++i) bytes += distances[i] * loops[i].stride;
    if (apart.low <= bytes && bytes <= apart.high && std::ranges::min(distances) < 0 &&
        std::ranges::max(distances) > 0) {
      return true;
    }
    for (carry = 0; carry < loops.size() && ++distances[carry] > loops[carry].most_apart; ++carry) {
      distances[carry] = -loops[carry].most_apart;
    }
  }
  return false;
}

TEST(Dependence, AgreesWithTryingEveryPairOfIterations) {
  int crossing = 0;
  constexpr int kNests = 3000;
  for (int nest = 0; nest < kNests; ++nest) {
    std::mt19937 chance(nest);
    const auto between = [&](int low, int high) {
      return std::uniform_int_distribution(low, high)(chance);
    };
    std::vector<LoopWalk> loops(between(2, 3));
    for (LoopWalk& loop : loops) {
      loop = {.stride = between(0, 4) == 0 ? 0 : between(-60, 60), .most_apart = between(0, 4)};
    }
    const int low = between(-80, 80);
    const ByteRange apart{low, low + between(0, 6)};
    const bool expected = crosses_by_trying_all(loops, apart);
    ASSERT_EQ(may_cross(loops, apart), expected) << "nest " << nest;
    crossing += expected ? 1 : 0;
  }
  EXPECT_GT(crossing, kNests / 10);
  EXPECT_LT(crossing, kNests * 9 / 10);
}

TEST(Dependence, RowsOfUnknownLengthMayOverlap) {
  constexpr std::int64_t kAny = std::int64_t{1} << 62;
  EXPECT_FALSE(may_cross({{1024, kAny}, {4, 255}}, {-3, 3}));
  EXPECT_TRUE(may_cross({{1024, kAny}, {4, kAny}}, {-3, 3}));
}

}  // namespace
}  // namespace truecost
