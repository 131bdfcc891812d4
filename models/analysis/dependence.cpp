#include "models/analysis/dependence.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>

namespace truecost {
namespace {

constexpr int kMostSteps = 10000;
// More than any address space holds.
constexpr std::int64_t kFarthest = std::int64_t{1} << 56;

std::int64_t reach(const LoopWalk& loop) {
  const std::int64_t stride = std::abs(loop.stride);
  return stride == 0 ? 0 : stride * std::min(loop.most_apart, kFarthest / stride);
}

std::int64_t floor_of(std::int64_t dividend, std::int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

struct Directions {
  bool forward = false;
  bool backward = false;
};

/// Tries each distance in the first loop that the others could still make up for.
bool search(std::span<const LoopWalk> loops, ByteRange apart, Directions seen, int& steps) {
  if (loops.empty()) return apart.low <= 0 && 0 <= apart.high && seen.forward && seen.backward;
  const LoopWalk& loop = loops.front();
  const std::int64_t stride = std::abs(loop.stride);
  // Where the address stands still, only the direction matters.
  std::int64_t last = std::min<std::int64_t>(loop.most_apart, 1);
  std::int64_t first = -last;
  if (stride != 0) {
    std::int64_t rest = 0;
    for (const LoopWalk& later : loops.subspan(1)) rest = std::min(rest + reach(later), kFarthest);
    first = std::max(-loop.most_apart, -floor_of(rest - apart.low, stride));
    last = std::min(loop.most_apart, floor_of(apart.high + rest, stride));
  }
  for (std::int64_t moves = first; moves <= last; ++moves) {
    const std::int64_t distance = loop.stride < 0 ? -moves : moves;
    ++steps;
    if (steps > kMostSteps ||
        search(loops.subspan(1), {apart.low - (moves * stride), apart.high - (moves * stride)},
               {seen.forward || distance > 0, seen.backward || distance < 0}, steps)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool may_cross(std::vector<LoopWalk> loops, ByteRange apart) {
  std::ranges::sort(loops, std::greater(), [](const auto& loop) { return std::abs(loop.stride); });
  int steps = 0;
  return search(loops, apart, {}, steps);
}

}  // namespace truecost
