// What /proc says about a thread. It may be gone by now, which is no error.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "daemon/perf/address_spaces.h"

namespace truecost {

struct CpuUse {
  /// Exact while the thread is stopped.
  std::chrono::nanoseconds time{};
  /// How often it has been given a CPU.
  std::int64_t turns = 0;
};

struct StopPlace {
  std::uint64_t address = 0;
  bool in_system_call = false;
};

pid_t process_of(pid_t thread);
std::int64_t voluntary_switches_of(pid_t thread);
/// For a thread that is stopped.
std::optional<StopPlace> stop_place_of(pid_t thread);
/// It is running, or waits only for a CPU.
bool is_runnable(pid_t thread);
/// Nothing on a kernel without CONFIG_SCHED_INFO.
std::optional<CpuUse> cpu_use_of(pid_t thread);
/// Of all that descend from a process, living or waited for.
std::chrono::nanoseconds cpu_time_below(pid_t ancestor);
/// Each with its path.
std::vector<std::pair<CodeMapping, std::string>> code_mappings_of(pid_t thread);

}  // namespace truecost
