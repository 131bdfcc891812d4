#include "support/perf_events.h"

#include <sys/syscall.h>

#include <algorithm>

#include "support/cpus.h"
#include "support/process/held_command.h"

namespace truecost {
namespace {

struct Reading {
  std::uint64_t value = 0;
  std::uint64_t time_enabled = 0;
  std::uint64_t time_running = 0;
};

/// All zero for a counter that could not be opened.
Reading read_counter(const Descriptor& counter) {
  Reading reading;
  return ::read(counter.get(), &reading, sizeof reading) == sizeof reading ? reading : Reading{};
}

/// A counter runs only while the command is on its kind of core, so their times must add up.
std::optional<std::uint64_t> complete_count(const std::vector<Descriptor>& counters) {
  Reading sum;
  for (const Descriptor& counter : counters) {
    const Reading reading = read_counter(counter);
    sum.value += reading.value;
    sum.time_running += reading.time_running;
    sum.time_enabled = std::max(sum.time_enabled, reading.time_enabled);
  }
  // The times of two PMUs need not be taken at the same instant.
  const std::uint64_t slack = counters.size() > 1 ? sum.time_enabled / 1000 : 0;
  if (sum.value == 0 || sum.time_running + slack < sum.time_enabled) return std::nullopt;
  return sum.value;
}

Descriptor open_event(perf_event_attr event, pid_t parent, int cpu) {
  return Descriptor(static_cast<int>(
      ::syscall(SYS_perf_event_open, &event, parent, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

const char* remedy(int error) {
  switch (error) {
    case EACCES:
      return "`sudo sysctl kernel.perf_event_paranoid=2` allows it";
    case EPERM:
      return "a seccomp filter forbids it; start the container with `--cap-add PERFMON`";
    case EMFILE:
      return "raise `ulimit -n`, then run `truecost stop`";
    default:
      return "it takes a Linux kernel with CONFIG_PERF_EVENTS";
  }
}

std::string describe_refusal(int error) {
  return fmt::format("perf_event_open is refused ({}): {}", describe_errno(error), remedy(error));
}

perf_event_attr task_clock_event() {
  return command_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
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
  throw Error("{}", describe_refusal(errno));
}

Seconds time_seen_by(const Descriptor& event) {
  return std::chrono::nanoseconds(read_counter(event).time_running);
}

Counters::Counters(pid_t parent)
    : task_clock_(open_software_event(task_clock_event(), parent, -1)) {
  std::vector<std::uint32_t> pmus = hybrid_pmu_types();
  if (pmus.empty()) pmus = {0};
  for (const std::uint64_t pmu : pmus) {
    const auto open_hardware = [&](std::uint64_t what) {
      return open_event(command_event(PERF_TYPE_HARDWARE, pmu << PERF_PMU_TYPE_SHIFT | what),
                        parent, -1);
    };
    cycles_.push_back(open_hardware(PERF_COUNT_HW_CPU_CYCLES));
    instructions_.push_back(open_hardware(PERF_COUNT_HW_INSTRUCTIONS));
  }
}

Seconds Counters::task_clock() const {
  return std::chrono::nanoseconds(read_counter(task_clock_).value);
}

std::optional<HardwareCounts> Counters::hardware() const {
  const std::optional<std::uint64_t> cycles = complete_count(cycles_);
  const std::optional<std::uint64_t> instructions = complete_count(instructions_);
  if (!cycles || !instructions) return std::nullopt;
  return HardwareCounts{.cycles = *cycles, .instructions = *instructions};
}

bool Counters::found_pmu() const {
  return std::ranges::any_of(cycles_, &Descriptor::operator bool);
}

Counters count_events(Command command) {
  command.surroundings.cpus = {preferred_cpu(allowed_cpus())};
  HeldCommand held(command);
  Counters counters(held.parent());
  held.run({});
  return counters;
}

PerfAccess probe_perf_access() {
  if (!open_event(task_clock_event(), 0, -1)) return {.obstacle = describe_refusal(errno)};
  // A counter can be opened and then never count, so a real run decides.
  const Counters counters = count_events({.text = ":"});
  if (counters.hardware()) return {.allows_events = true, .counts_cycles = true};
  return {.allows_events = true,
          .obstacle = counters.found_pmu() ? kWhyCountersStop : "there are no hardware counters"};
}

}  // namespace truecost
