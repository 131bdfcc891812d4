// Finds a run's samples and mappings with ptrace and /proc, for where perf events are not allowed.
//
// A tracee obeys one thread only, so the recorder has a thread of its own. That thread alone
// touches the fields, until finish() has joined it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <future>
#include <stop_token>
#include <thread>
#include <unordered_map>

#include "daemon/perf/address_spaces.h"
#include "daemon/perf/sample_window.h"

namespace truecost {

class PtraceRecorder {
 public:
  /// Attaches to the parent of a command that is held as Ptraced. With a period of zero it takes no
  /// samples. Throws Error where ptrace is not allowed.
  PtraceRecorder(pid_t parent, std::chrono::nanoseconds sample_period, const SampleWindow& window);

  /// Call once the command is gone.
  AddressSpaces& finish();

 private:
  struct Thread {
    pid_t process = 0;
    /// The CPU time that samples already stand for.
    std::chrono::nanoseconds sampled{};
    /// The kernel counts both these and its sleeps as voluntary switches.
    std::int64_t stops = 0;
    /// As of its latest sample in a system call.
    std::int64_t sleeps = 0;
    /// As of its latest stop for a sample.
    std::int64_t turns = 0;
    bool asked_to_stop = false;
  };

  void follow(const std::stop_token& stop);
  /// Says how many.
  std::ptrdiff_t interrupt_running_threads();
  void resume_parent(int status) const;
  void resume(pid_t id, int status);
  void forget(pid_t id);
  /// A new thread may stop before its creator has told of it.
  Thread& thread_of(pid_t id);
  void take_samples(pid_t id, Thread& thread);
  void read_mappings(pid_t id, const Thread& thread);

  pid_t parent_;
  std::chrono::nanoseconds sample_period_;
  const SampleWindow& window_;
  std::unordered_map<pid_t, Thread> threads_;
  /// Until its exec, the shell has our own code mapped.
  bool shell_has_started_ = false;
  AddressSpaces spaces_;
  std::future<void> outcome_;
  /// Last, so that it ends first.
  std::jthread tracer_;
};

}  // namespace truecost
