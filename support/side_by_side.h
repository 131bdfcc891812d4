// Runs work on several cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace truecost {

/// Calls `work` with each index below `count`, from at most `width` threads.
void run_side_by_side(std::size_t count, std::size_t width, const auto& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(width, count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace truecost
