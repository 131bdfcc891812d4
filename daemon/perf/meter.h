// Measures a command with perf_event_open, its threads and child processes included.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "support/process/process.h"

namespace truecost {

struct HardwareCounts {
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
};

/// A file whose code a run mapped.
struct MappedFile {
  std::filesystem::path path;
  std::uint64_t inode = 0;
  /// Samples by offset in the file.
  std::map<std::uint64_t, std::uint32_t> samples;
};

struct Measurement {
  Completion completion;
  /// Absent without a PMU, and when the counters were multiplexed.
  std::optional<HardwareCounts> hardware;
  Seconds task_clock{};
  /// It started a thread, or its processes ran side by side.
  bool parallel = false;
  /// Filled with sampling on or off.
  std::vector<MappedFile> files;
  /// All samples, also those in no file.
  std::uint64_t total_samples = 0;
  /// The CPU time that one sample stands for. Time in the kernel is not sampled.
  Seconds sample_period{};
};

struct MeterOptions {
  /// Sample where the time goes, which slows the run a little.
  bool sample = false;
  /// Keep the run on one of the command's CPUs, always the same one.
  bool pin = false;
  /// The CPU time that the run is likely to take, if known. A long run is sampled less often.
  Seconds expected_time{};
};

/// Whether this machine counts cycles. Throws Error, with the remedy, when perf_event_open is not
/// allowed at all.
bool has_hardware_counters();

Measurement measure(const Command& command, MeterOptions options, const std::stop_token& stop);

/// Runs the commands at once, each pinned. Those on one CPU take turns every few milliseconds, so a
/// change in its speed falls on all alike. Their wall times mean nothing.
std::vector<Measurement> measure_together(const std::vector<Command>& commands,
                                          MeterOptions options, const std::stop_token& stop);

}  // namespace truecost
