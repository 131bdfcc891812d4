// When two accesses that walk an array in the same steps can touch the same byte.
#pragma once

#include <cstdint>
#include <vector>

namespace truecost {

/// How one loop of a nest moves an address.
struct LoopWalk {
  /// In bytes, and less than 2^31 either way.
  std::int64_t stride = 0;
  /// Its iterations, less one.
  std::int64_t most_apart = 0;
};

/// Both ends included.
struct ByteRange {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Whether two iterations, of which each is the earlier in some loop, can be so many bytes apart.
/// Reordering the loops could then swap them. True also where that takes too long to rule out.
bool may_cross(std::vector<LoopWalk> loops, ByteRange apart);

}  // namespace truecost
