// How much stack a plan may cost. The input that was measured may recurse less than a real one.
#pragma once

#include <cstdint>
#include <string_view>

namespace truecost {

/// In bytes, for each function, and for one that may call itself through its own file's code.
inline constexpr std::uint64_t kMostFrameGrowth = 1024;
inline constexpr std::uint64_t kMostRecursiveFrameGrowth = 128;

/// Added to the name of a log, for the files that list frames and recursive functions.
inline constexpr std::string_view kFramesSuffix = ".su";
inline constexpr std::string_view kRecursionSuffix = ".recursive";

}  // namespace truecost
