#include "daemon/measure/cpus.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <tuple>

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// 0 when the file is missing.
std::uint32_t read_number(const fs::path& file) {
  std::uint32_t number = 0;
  std::ifstream(file) >> number;
  return number;
}

/// For a list such as "0-3,8".
bool lists_cpu(std::istream& list, unsigned cpu) {
  for (unsigned first = 0; list >> first; list.ignore()) {
    unsigned last = first;
    if (list.peek() == '-') list.ignore() >> last;
    if (first <= cpu && cpu <= last) return true;
  }
  return false;
}

}  // namespace

std::vector<unsigned> allowed_cpus() {
  cpu_set_t set{};
  ::sched_getaffinity(0, sizeof set, &set);
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

unsigned preferred_cpu(const std::vector<unsigned>& cpus, const fs::path& sys) {
  std::vector<std::tuple<std::uint32_t, std::uint32_t, unsigned>> ranked;
  ranked.reserve(cpus.size());
  for (const unsigned cpu : cpus) {
    const fs::path folder = sys / "devices/system/cpu" / ("cpu" + std::to_string(cpu));
    ranked.emplace_back(read_number(folder / "cpu_capacity"),
                        read_number(folder / "cpufreq/cpuinfo_max_freq"), cpu);
  }
  return std::get<2>(std::ranges::max(ranked));
}

std::optional<std::uint32_t> hybrid_pmu_type(unsigned cpu, const fs::path& sys) {
  std::optional<std::uint32_t> type;
  int core_pmus = 0;
  std::error_code no_folder;
  for (const auto& pmu : fs::directory_iterator(sys / "bus/event_source/devices", no_folder)) {
    // Only the PMUs of cores have this file; the others have "cpumask".
    std::ifstream list(pmu.path() / "cpus");
    if (!list) continue;
    ++core_pmus;
    if (lists_cpu(list, cpu)) type = read_number(pmu.path() / "type");
  }
  return core_pmus > 1 ? type : std::nullopt;
}

}  // namespace truecost
