// Perf events that count a held command from its exec on.
#pragma once

#include <linux/perf_event.h>

#include <optional>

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

class Counters {
 public:
  /// Where there are several kinds of core, cycles are counted on the kind of `cpu`.
  Counters(pid_t parent, unsigned cpu);

  [[nodiscard]] Seconds task_clock() const;
  /// Nothing unless both counters ran all the time: a scaled count is a guess.
  [[nodiscard]] std::optional<HardwareCounts> hardware() const;

 private:
  Descriptor task_clock_;
  Descriptor cycles_;
  Descriptor instructions_;
};

/// Runs the command on the preferred one of our CPUs.
Counters count_events(Command command);

/// Whether this machine counts cycles. Throws Error, with the remedy, when perf_event_open is not
/// allowed at all.
bool has_hardware_counters();

}  // namespace truecost
