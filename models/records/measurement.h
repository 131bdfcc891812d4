// What a run cost, and how a node is asked for it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/records/job_spec.h"
#include "support/perf_events.h"
#include "support/process/process.h"

namespace truecost {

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
  /// Without perf events, the completion's CPU time.
  Seconds task_clock{};
  /// It started a thread, or its processes ran side by side.
  bool parallel = false;
  /// Filled with sampling on or off.
  std::vector<MappedFile> files;
  /// All samples, also those in no file.
  std::uint64_t total_samples = 0;
  /// The CPU time that one sample stands for. Perf events do not sample time in the kernel, and
  /// ptrace gives it to the code that entered the kernel.
  Seconds sample_period{};
  /// The kernel may have dropped records, so files and samples cannot be trusted.
  bool lost_records = false;
  /// It moved itself to a CPU that was not watched; likewise.
  bool left_its_cpu = false;
  /// Set where the completion is that of a server that failed, to when that was: "before it was
  /// ready" or "during the load".
  std::string server_fault;
};

struct MeterOptions {
  /// Sample where the time goes, which slows the run a little.
  bool sample = false;
  /// Keep the run on one of the command's CPUs, always the same one.
  bool pin = false;
  /// The CPU time that the run is likely to take, if known. A long run is sampled less often.
  Seconds expected_time{};
  /// Even though the run is pinned. That takes locked memory and a descriptor for each CPU.
  bool watch_every_cpu = false;
  /// How many tries at this run have lost records. With each it is sampled half as often.
  unsigned lossy_tries = 0;
  /// For where perf events are not allowed.
  bool by_ptrace = false;
  /// The command is then only the load, and what is measured is this server while that runs.
  std::optional<ServerCommands> server;
};

struct NodeFacts {
  std::string version;
  std::string host;
  std::string target;
  std::string cpu_model;
  unsigned cpus = 0;
  std::vector<unsigned> cores;
  std::uint64_t memory_bytes = 0;
  PerfAccess perf;
  std::uint32_t pmu_type = 0;
  /// Empty outside Slurm.
  std::string slurm_job;
};

struct NodeRequest {
  std::vector<Command> commands;
  /// Without them the one command is only run.
  std::optional<MeterOptions> meter;
  Isolation::StandIns install;
  std::vector<std::filesystem::path> dates_of;
};

struct NodeReply {
  NodeFacts facts;
  std::vector<Measurement> measurements;
  std::vector<std::int64_t> dates;
  std::string error;
};

}  // namespace truecost
