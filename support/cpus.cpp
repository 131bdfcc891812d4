#include "support/cpus.h"

#include <sched.h>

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

/// For a list such as "0-3,8".
bool lists_cpu(std::istream& list, unsigned cpu) {
  for (unsigned first = 0; list >> first; list.ignore()) {
    unsigned last = first;
    if (list.peek() == '-') list.ignore() >> last;
    if (first <= cpu && cpu <= last) return true;
  }
  return false;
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
      std::ifstream list(folder_of(rank.cpu, sys) / "topology/thread_siblings_list");
      return lists_cpu(list, other);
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

std::string cpu_model() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.size(), line.find(':') + 2));
  }
  return "";
}

}  // namespace truecost
