// What Linux says about this machine's CPUs and memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace truecost {

/// The CPUs that this thread may run on.
std::vector<unsigned> allowed_cpus();

/// All that a process could move itself to.
std::vector<unsigned> online_cpus(const std::filesystem::path& sys = "/sys");

/// The CPU to pin a run to: one of the fastest kind, and of those the last, since the first takes
/// most interrupts. `cpus` must not be empty.
unsigned preferred_cpu(const std::vector<unsigned>& cpus,
                       const std::filesystem::path& sys = "/sys");

/// Those that can run side by side and undisturbed: one CPU of each core of the fastest kind, the
/// preferred one first.
std::vector<unsigned> separate_cores(const std::vector<unsigned>& cpus,
                                     const std::filesystem::path& sys = "/sys");

/// On a machine with several kinds of core, the perf type of the PMU that counts on this CPU.
std::optional<std::uint32_t> hybrid_pmu_type(unsigned cpu,
                                             const std::filesystem::path& sys = "/sys");
/// Likewise those of all kinds; none on any other machine.
std::vector<std::uint32_t> hybrid_pmu_types(const std::filesystem::path& sys = "/sys");

std::uint64_t memory_bytes();

/// Its maker's name for the CPU; empty where Linux gives none.
std::string cpu_model();

}  // namespace truecost
