// Perf events that count a held command from its exec on.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "support/process/process.h"

namespace truecost {

struct HardwareCounts {
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
};

/// A user-mode event that children inherit and that starts at their exec.
perf_event_attr command_event(std::uint32_t type, std::uint64_t config);
/// Opens an event that every Linux has; `cpu` is -1 for all. Throws Error with the remedy.
Descriptor open_software_event(const perf_event_attr& event, pid_t parent, int cpu);

/// For how long the command ran while the event could see it.
Seconds time_seen_by(const Descriptor& event);

class Counters {
 public:
  explicit Counters(pid_t parent);

  [[nodiscard]] Seconds task_clock() const;
  /// The sum over all kinds of core. Nothing unless the counters ran all the time: a scaled count
  /// is a guess.
  [[nodiscard]] std::optional<HardwareCounts> hardware() const;
  [[nodiscard]] bool found_pmu() const;

 private:
  Descriptor task_clock_;
  /// One for each kind of core.
  std::vector<Descriptor> cycles_;
  std::vector<Descriptor> instructions_;
};

/// Runs the command on the preferred one of our CPUs.
Counters count_events(Command command);

inline constexpr const char* kWhyCountersStop =
    "the hardware counters do not count all the time; a profiler, the NMI watchdog or the "
    "hypervisor may hold them";

struct PerfAccess {
  bool allows_events = false;
  bool counts_cycles = false;
  /// Why cycles are not counted, as a clause, with the remedy if there is one.
  std::string obstacle;
};

/// As of now: counters are taken and given back, and settings change.
PerfAccess probe_perf_access();

}  // namespace truecost
