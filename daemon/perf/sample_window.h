// The part of a run whose samples count. One thread may move it while another asks.
#pragma once

#include <atomic>
#include <chrono>

namespace truecost {

class SampleWindow {
 public:
  using Clock = std::chrono::steady_clock;

  /// Otherwise it holds the whole run.
  void shut_until_opened() { from_ = Clock::time_point::max(); }
  void open() { from_ = Clock::now(); }
  void close() { until_ = Clock::now(); }
  [[nodiscard]] bool holds(Clock::time_point time) const {
    return from_.load() <= time && time <= until_.load();
  }

 private:
  std::atomic<Clock::time_point> from_ = Clock::time_point::min();
  std::atomic<Clock::time_point> until_ = Clock::time_point::max();
};

}  // namespace truecost
