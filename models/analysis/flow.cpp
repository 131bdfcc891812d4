#include "models/analysis/flow.h"

#include <array>
#include <numeric>

namespace truecost {
namespace {

struct Edge {
  /// Where it starts, and where it ends.
  std::array<unsigned, 2> ends;
  std::uint64_t* count = nullptr;
  bool known = false;
};

/// The edges that leave a block, or those that enter it.
struct Side {
  std::vector<std::size_t> edges;
  std::size_t unknown = 0;
  std::uint64_t sum = 0;
};

}  // namespace

void solve_flow(std::vector<FlowBlock>& blocks) {
  std::vector<Edge> edges;
  std::vector<std::array<Side, 2>> sides(blocks.size());
  for (unsigned from = 0; from < blocks.size(); ++from) {
    FlowBlock& block = blocks[from];
    block.taken.assign(block.successors.size(), 0);
    for (std::size_t way = 0; way < block.taken.size(); ++way) {
      const Edge& edge = edges.emplace_back(Edge{{from, block.successors[way]}, &block.taken[way]});
      for (const int end : {0, 1}) {
        Side& side = sides.at(edge.ends.at(end)).at(end);
        side.edges.push_back(edges.size() - 1);
        ++side.unknown;
      }
    }
  }

  std::vector<unsigned> pending(blocks.size());
  std::iota(pending.begin(), pending.end(), 0);
  const auto settle_last = [&](const Side& side, std::uint64_t total) {
    const std::uint64_t rest = total - std::min(total, side.sum);
    for (const std::size_t index : side.edges) {
      Edge& edge = edges[index];
      if (edge.known) continue;
      edge.known = true;
      *edge.count = rest;
      for (const int end : {0, 1}) {
        Side& met = sides[edge.ends.at(end)].at(end);
        --met.unknown;
        met.sum += rest;
        pending.push_back(edge.ends.at(end));
      }
    }
  };
  while (!pending.empty()) {
    const unsigned next = pending.back();
    pending.pop_back();
    std::optional<std::uint64_t>& count = blocks[next].count;
    const auto& [out, in] = sides[next];
    if (!count && in.unknown == 0 && next != 0) count = in.sum;
    if (!count && out.unknown == 0 && !out.edges.empty()) count = out.sum;
    for (const Side& side : sides[next]) {
      if (count && side.unknown == 1) settle_last(side, *count);
    }
  }
}

}  // namespace truecost
