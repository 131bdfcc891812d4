// Wakes one thread at intervals from a call that has no time limit of its own, such as waitpid.
#pragma once

#include <chrono>
#include <ctime>

namespace truecost {

class ThreadAlarm {
 public:
  /// While it lives, the calling thread's waits fail with EINTR after each interval.
  explicit ThreadAlarm(std::chrono::nanoseconds interval);
  ~ThreadAlarm();
  ThreadAlarm(const ThreadAlarm&) = delete;
  ThreadAlarm& operator=(const ThreadAlarm&) = delete;

 private:
  timer_t timer_{};
};

}  // namespace truecost
