#include "models/plan/counts.h"

#include <gtest/gtest.h>

#include <random>

#include "models/analysis/flow.h"
#include "support/error.h"

namespace truecost {
namespace {

TEST(Counts, AreWrittenWithTwoDigits) {
  const Counts counts{.hot = 32768,
                      .calls = 999'600,
                      .sites = {{0, {{"", 1'249'999}, {"", 0}, {"", 99}, {"", 105}}},
                                {12, {{"square", 40'400}, {"*", UINT64_MAX}}}}};
  const std::string text = "hot 33k; calls 1M; 0: 1.2M 0 99 110; 12: square=40k *=1P";
  EXPECT_EQ(counts_text(counts), text);
  EXPECT_EQ(counts_text(parse_counts(text)), text);
}

TEST(Counts, AreReadAsPeopleTypeThem) {
  EXPECT_EQ(parse_counts("  calls\t1200 ;\r\n 3:1.5k  2;; hot 7; "),
            parse_counts("hot 7; calls 1.2k; 3: 1500 2"));
}

TEST(Counts, AMistakeIsRefused) {
  for (const char* text : {"calls", "calls 1 2", "warm 3", "0: -1", "0: 2P", "0: nan", "0: k",
                           "0: a=", "0: 1e3", "-1: 3", "99999999999: 1"}) {
    EXPECT_THROW(parse_counts(text), Error) << text;
  }
}

/// Walks a random graph, and counts only the entry and the edges outside a spanning tree.
std::pair<std::vector<FlowBlock>, std::vector<FlowBlock>> walked_graph(std::mt19937& random) {
  const unsigned size = 2 + (random() % 30);
  std::vector<FlowBlock> blocks(size);
  for (unsigned from = 0; from + 1 < size; ++from) {
    blocks[from].successors.push_back(from + 1);
    for (unsigned more = random() % 3; more > 0; --more) {
      const unsigned to = random() % 2 == 0 ? from + 1 + (random() % (size - from - 1)) : from;
      blocks.push_back({.count = 0, .successors = {std::max(to, 1U)}});
      blocks[from].successors.push_back(blocks.size() - 1);
    }
  }
  blocks[0].count = 0;
  std::vector<FlowBlock> truth = blocks;
  for (FlowBlock& block : truth) block.taken.resize(block.successors.size());
  for (int call = 0; call < 50; ++call) {
    for (unsigned at = 0; at != size - 1;) {
      if (auto& count = blocks[at].count) ++*count;
      const std::size_t way = random() % truth[at].successors.size();
      ++truth[at].taken[way];
      at = truth[at].successors[way];
    }
  }
  return {blocks, truth};
}

TEST(Flow, EveryEdgeFollowsFromTheCountersOutsideASpanningTree) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    auto [blocks, truth] = walked_graph(random);
    solve_flow(blocks);
    for (std::size_t i = 0; i < blocks.size(); ++i) ASSERT_EQ(blocks[i].taken, truth[i].taken);
  }
}

TEST(Flow, ARunThatEndsInsideAFunctionLeavesNoEdgeNegative) {
  std::vector<FlowBlock> blocks = {{1, {1, 2}}, {2, {2}}, {}};
  solve_flow(blocks);
  EXPECT_LE(blocks[0].taken[1], 1);
}

}  // namespace
}  // namespace truecost
