// Works out how often each edge of a function ran, from counters in only some of its blocks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace truecost {

struct FlowBlock {
  std::optional<std::uint64_t> count;
  std::vector<unsigned> successors;
  /// For each successor; `solve_flow` fills it.
  std::vector<std::uint64_t> taken;
};

/// The entry comes first. All that enters a block leaves it, except where a run ended or jumped out
/// of a call; an edge that this would make negative gets 0.
void solve_flow(std::vector<FlowBlock>& blocks);

}  // namespace truecost
