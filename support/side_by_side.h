// Runs work on several cores.
#pragma once

#include <cstddef>
#include <functional>

namespace truecost {

/// Calls `work` with each index below `count`, from at most `width` threads, and ends them. Then it
/// throws the exception of the lowest index that had one.
void run_side_by_side(std::size_t count, std::size_t width,
                      const std::function<void(std::size_t)>& work);

}  // namespace truecost
