#include "support/perf_events.h"

#include <sys/syscall.h>

#include "support/cpus.h"
#include "support/process/held_command.h"

namespace truecost {
namespace {

struct Reading {
  std::uint64_t value = 0;
  std::uint64_t time_enabled = 0;
  std::uint64_t time_running = 0;

  [[nodiscard]] bool complete() const { return value > 0 && time_running == time_enabled; }
};

/// All zero for a counter that could not be opened.
Reading read_counter(const Descriptor& counter) {
  Reading reading;
  return ::read(counter.get(), &reading, sizeof reading) == sizeof reading ? reading : Reading{};
}

Descriptor open_event(perf_event_attr event, pid_t parent, int cpu) {
  return Descriptor(static_cast<int>(
      ::syscall(SYS_perf_event_open, &event, parent, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

const char* remedy(int error) {
  switch (error) {
    case EACCES:
      return "allow it with `sudo sysctl kernel.perf_event_paranoid=2`";
    case EPERM:
      return "a seccomp filter forbids it; start the container with `--cap-add PERFMON`";
    case EMFILE:
      return "raise `ulimit -n`, then run `truecost stop`";
    default:
      return "truecost needs a Linux kernel with CONFIG_PERF_EVENTS";
  }
}

}  // namespace

perf_event_attr command_event(std::uint32_t type, std::uint64_t config) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = type;
  event.config = config;
  event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  event.disabled = 1;
  event.enable_on_exec = 1;
  event.inherit = 1;
  // All that an unprivileged user may ask for. The task clock counts kernel time regardless.
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  return event;
}

Descriptor open_software_event(const perf_event_attr& event, pid_t parent, int cpu) {
  Descriptor opened = open_event(event, parent, cpu);
  if (opened) return opened;
  const int error = errno;
  throw Error("perf_event_open failed ({}): {}", describe_errno(error), remedy(error));
}

Counters::Counters(pid_t parent, unsigned cpu)
    : task_clock_(open_software_event(command_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK),
                                      parent, -1)) {
  const std::uint64_t pmu = std::uint64_t{hybrid_pmu_type(cpu).value_or(0)} << PERF_PMU_TYPE_SHIFT;
  const auto open_hardware = [&](std::uint64_t what) {
    return open_event(command_event(PERF_TYPE_HARDWARE, pmu | what), parent, -1);
  };
  cycles_ = open_hardware(PERF_COUNT_HW_CPU_CYCLES);
  instructions_ = open_hardware(PERF_COUNT_HW_INSTRUCTIONS);
}

Seconds Counters::task_clock() const {
  return std::chrono::nanoseconds(read_counter(task_clock_).value);
}

std::optional<HardwareCounts> Counters::hardware() const {
  const Reading cycles = read_counter(cycles_);
  const Reading instructions = read_counter(instructions_);
  if (!cycles.complete() || !instructions.complete()) return std::nullopt;
  return HardwareCounts{.cycles = cycles.value, .instructions = instructions.value};
}

Counters count_events(Command command) {
  const unsigned cpu = preferred_cpu(allowed_cpus());
  command.surroundings.cpus = {cpu};
  HeldCommand held(command);
  Counters counters(held.parent(), cpu);
  held.run({});
  return counters;
}

bool has_hardware_counters() {
  // Some hypervisors let a counter be opened that then never counts, so a real run decides.
  static const bool counts = count_events({.text = ":"}).hardware().has_value();
  return counts;
}

}  // namespace truecost
