// The stops and what resumes each are those of ptrace(2) for a tracee that was seized.
#include "daemon/perf/ptrace_recorder.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>

#include "daemon/perf/proc_files.h"
#include "daemon/perf/thread_alarm.h"
#include "support/process/ptrace_access.h"

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uintptr_t kTraceOptions = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                                         PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD;
constexpr int kSystemCallStop = SIGTRAP | 0x80;
/// With no samples to take, only to see whether we should stop.
constexpr std::chrono::milliseconds kIdleInterval{100};

int event_of(int status) { return status >> 16; }

/// It fails only for a thread that was just killed, of which waitpid will tell.
void tell(__ptrace_request request, pid_t id, std::uintptr_t signal = 0) {
  ::ptrace(request, id, nullptr, signal);
}

}  // namespace

PtraceRecorder::PtraceRecorder(pid_t parent, std::chrono::nanoseconds sample_period,
                               const SampleWindow& window)
    : parent_(parent), sample_period_(sample_period), window_(window) {
  std::packaged_task attach([parent] { seize(parent, kTraceOptions); });
  std::packaged_task<void(const std::stop_token&)> trace(
      [this](const std::stop_token& stop) { follow(stop); });
  std::future<void> attached = attach.get_future();
  outcome_ = trace.get_future();
  tracer_ = std::jthread(
      [attach = std::move(attach), trace = std::move(trace)](const std::stop_token& stop) mutable {
        attach();
        trace(stop);
      });
  attached.get();
}

AddressSpaces& PtraceRecorder::finish() {
  tracer_.request_stop();
  tracer_.join();
  outcome_.get();
  return spaces_;
}

void PtraceRecorder::follow(const std::stop_token& stop) {
  const bool sampling = sample_period_.count() > 0;
  const ThreadAlarm alarm(sampling ? sample_period_ : kIdleInterval);
  Clock::time_point due = Clock::now();
  while (!stop.stop_requested()) {
    int status = 0;
    // This thread has no children, so it hears of its own tracees and of nobody else's.
    const pid_t id = ::waitpid(-1, &status, __WALL | __WNOTHREAD);
    if (id < 0 && errno != EINTR) return;
    if (id == parent_) {
      resume_parent(status);
    } else if (id > 0 && WIFSTOPPED(status)) {
      resume(id, status);
    } else if (id > 0) {
      forget(id);
    }
    // Only when no stop is pending: waitpid favours some threads, and the others would starve.
    if (id >= 0 || !sampling || Clock::now() < due) continue;
    const Clock::time_point start = Clock::now();
    const std::ptrdiff_t stopped = interrupt_running_threads();
    // We serve one thread at a time, so the more there are, the less often each is stopped.
    due = start + (2 * (Clock::now() - start)) + (sample_period_ * (stopped - 1));
  }
}

std::ptrdiff_t PtraceRecorder::interrupt_running_threads() {
  std::vector<pid_t> running;
  for (const auto& [id, thread] : threads_) {
    // One that sleeps uses no time, and some calls that wait would fail with EINTR.
    if (thread.asked_to_stop || !is_runnable(id)) continue;
    // One that has had no turn on a CPU is still where it was.
    const std::optional<CpuUse> use = cpu_use_of(id);
    if (!use || use->turns != thread.turns) running.push_back(id);
  }
  for (const pid_t id : running) {
    tell(PTRACE_INTERRUPT, id);
    threads_[id].asked_to_stop = true;
  }
  return std::ssize(running);
}

// Once it has started the shell, which is ours from birth, it is of no more interest.
void PtraceRecorder::resume_parent(int status) const {
  const int event = event_of(status);
  const bool forked = event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_FORK;
  tell(forked ? PTRACE_DETACH : PTRACE_CONT, parent_, event == 0 ? WSTOPSIG(status) : 0);
}

void PtraceRecorder::resume(pid_t id, int status) {
  Thread& thread = thread_of(id);
  ++thread.stops;
  // Any stop takes the place of the one that we asked for.
  const bool was_asked = std::exchange(thread.asked_to_stop, false);
  const int signal = WSTOPSIG(status);
  switch (event_of(status)) {
    case 0:
      if (signal != kSystemCallStop) return tell(PTRACE_CONT, id, signal);
      read_mappings(id, thread);
      break;
    case PTRACE_EVENT_SECCOMP:
      // It is about to map code, and is to stop again when it has.
      return tell(PTRACE_SYSCALL, id);
    case PTRACE_EVENT_EXEC:
      shell_has_started_ = true;
      spaces_.exec(thread.process);
      read_mappings(id, thread);
      thread.sampled = cpu_use_of(id).value_or(CpuUse()).time;
      break;
    case PTRACE_EVENT_STOP:
      // Stopped by a signal, it must stay so until SIGCONT.
      if (signal != SIGTRAP) return tell(PTRACE_LISTEN, id);
      if (was_asked) take_samples(id, thread);
      break;
    default:
      break;
  }
  tell(PTRACE_CONT, id);
}

void PtraceRecorder::forget(pid_t id) {
  if (const auto gone = threads_.extract(id)) spaces_.exit_thread(gone.mapped().process);
}

PtraceRecorder::Thread& PtraceRecorder::thread_of(pid_t id) {
  const auto [place, is_new] = threads_.try_emplace(id);
  Thread& thread = place->second;
  if (!is_new) return thread;
  thread.process = process_of(id);
  if (thread.process != id) {
    spaces_.fork(thread.process, thread.process);
  } else if (shell_has_started_) {
    read_mappings(id, thread);
  }
  return thread;
}

// By CPU time, so that it matters neither how late we are nor who else has had the CPU.
void PtraceRecorder::take_samples(pid_t id, Thread& thread) {
  const std::optional<StopPlace> place = stop_place_of(id);
  if (!place) return;
  const CpuUse use = cpu_use_of(id).value_or(CpuUse{.time = thread.sampled + sample_period_});
  thread.turns = use.turns;
  if (place->in_system_call) {
    // One that has slept may only have been waiting for a CPU here. Its time was spent elsewhere,
    // and goes to its next sample.
    const std::int64_t sleeps = voluntary_switches_of(id) - thread.stops;
    if (std::exchange(thread.sleeps, sleeps) != sleeps) return;
  }
  const auto count = (use.time - thread.sampled) / sample_period_;
  if (count <= 0) return;
  thread.sampled += count * sample_period_;
  if (window_.holds(Clock::now())) spaces_.sample(thread.process, place->address, count);
}

void PtraceRecorder::read_mappings(pid_t id, const Thread& thread) {
  for (const auto& [mapping, path] : code_mappings_of(id))
    spaces_.map(thread.process, mapping, path);
}

}  // namespace truecost
