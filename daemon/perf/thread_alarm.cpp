#include "daemon/perf/thread_alarm.h"

#include <csignal>

#include "support/descriptor.h"

namespace truecost {

ThreadAlarm::ThreadAlarm(std::chrono::nanoseconds interval) {
  // The handler stays, since other threads may have alarms too.
  struct sigaction action{};
  action.sa_handler = [](int) {};
  ::sigaction(SIGRTMIN, &action, nullptr);
  sigset_t signals{};
  sigaddset(&signals, SIGRTMIN);
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMIN;
  event._sigev_un._tid = ::gettid();
  if (::timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    throw Error("cannot make a timer ({}); raise `ulimit -i`", describe_errno());
  const auto seconds = std::chrono::floor<std::chrono::seconds>(interval);
  const timespec time{.tv_sec = seconds.count(), .tv_nsec = (interval - seconds).count()};
  const itimerspec schedule{.it_interval = time, .it_value = time};
  ::timer_settime(timer_, 0, &schedule, nullptr);
}

ThreadAlarm::~ThreadAlarm() { ::timer_delete(timer_); }

}  // namespace truecost
