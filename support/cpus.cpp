#include "support/cpus.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <string>

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// 0 when the file is missing.
std::uint32_t read_number(const fs::path& file) {
  std::uint32_t number = 0;
  std::ifstream(file) >> number;
  return number;
}

/// From a list such as "0-3,8"; none when the file is missing.
std::vector<unsigned> read_cpus(const fs::path& file) {
  std::vector<unsigned> cpus;
  std::ifstream list(file);
  for (unsigned first = 0; list >> first; list.ignore()) {
    unsigned last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (unsigned cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

bool lists_cpu(const fs::path& file, unsigned cpu) {
  return std::ranges::count(read_cpus(file), cpu) > 0;
}

/// The folder of each, where there are several.
std::vector<fs::path> hybrid_pmus(const fs::path& sys) {
  std::vector<fs::path> pmus;
  std::error_code no_folder;
  for (const auto& pmu : fs::directory_iterator(sys / "bus/event_source/devices", no_folder)) {
    // Only the PMUs of cores have this file; the others have "cpumask".
    if (!read_cpus(pmu.path() / "cpus").empty()) pmus.push_back(pmu.path());
  }
  if (pmus.size() == 1) pmus.clear();
  return pmus;
}

fs::path folder_of(unsigned cpu, const fs::path& sys) {
  return sys / "devices/system/cpu" / ("cpu" + std::to_string(cpu));
}

struct Rank {
  std::uint32_t capacity = 0;
  std::uint32_t kilohertz = 0;
  unsigned cpu = 0;

  auto operator<=>(const Rank&) const = default;
};

Rank rank_of(unsigned cpu, const fs::path& sys) {
  return {.capacity = read_number(folder_of(cpu, sys) / "cpu_capacity"),
          .kilohertz = read_number(folder_of(cpu, sys) / "cpufreq/cpuinfo_max_freq"),
          .cpu = cpu};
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

std::vector<unsigned> online_cpus(const fs::path& sys) {
  std::vector<unsigned> cpus = read_cpus(sys / "devices/system/cpu/online");
  return cpus.empty() ? allowed_cpus() : cpus;
}

unsigned preferred_cpu(const std::vector<unsigned>& cpus, const fs::path& sys) {
  return std::ranges::max(cpus, {}, [&](unsigned cpu) { return rank_of(cpu, sys); });
}

std::vector<unsigned> separate_cores(const std::vector<unsigned>& cpus, const fs::path& sys) {
  // Cores of one kind differ a little in their top speed.
  constexpr double kSameKind = 0.9;
  std::set<Rank, std::greater<>> ranked;
  for (const unsigned cpu : cpus) ranked.insert(rank_of(cpu, sys));
  std::vector<unsigned> chosen;
  for (const Rank& rank : ranked) {
    const auto is_sibling = [&](unsigned other) {
      return lists_cpu(folder_of(rank.cpu, sys) / "topology/thread_siblings_list", other);
    };
    if (rank.capacity >= kSameKind * ranked.begin()->capacity &&
        rank.kilohertz >= kSameKind * ranked.begin()->kilohertz &&
        std::ranges::none_of(chosen, is_sibling)) {
      chosen.push_back(rank.cpu);
    }
  }
  return chosen;
}

std::optional<std::uint32_t> hybrid_pmu_type(unsigned cpu, const fs::path& sys) {
  for (const fs::path& pmu : hybrid_pmus(sys)) {
    if (lists_cpu(pmu / "cpus", cpu)) return read_number(pmu / "type");
  }
  return std::nullopt;
}

std::vector<std::uint32_t> hybrid_pmu_types(const fs::path& sys) {
  std::vector<std::uint32_t> types;
  for (const fs::path& pmu : hybrid_pmus(sys)) types.push_back(read_number(pmu / "type"));
  return types;
}

std::uint64_t memory_bytes() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

std::string cpu_model() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.size(), line.find(':') + 2));
  }
  return "";
}

}  // namespace truecost
