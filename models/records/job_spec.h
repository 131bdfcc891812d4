// What a job is asked to do. job.proto says what each field means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/process/process.h"

namespace truecost {

inline constexpr unsigned kMostNodes = 16;

struct RunCommand {
  std::string command;
  double weight = 0;

  bool operator==(const RunCommand&) const = default;
};

struct OutputRules {
  std::vector<std::string> compare_files;
  std::vector<std::string> masks;
  double tolerance = 0;
  std::string check_command;

  bool operator==(const OutputRules&) const = default;
};

struct ServerCommands {
  std::string start;
  std::string ready;

  bool operator==(const ServerCommands&) const = default;
};

struct Workload {
  std::string build;
  std::vector<RunCommand> runs;
  /// At most one of these.
  std::optional<std::string> maximize;
  std::optional<std::string> minimize;
  OutputRules output;
  std::optional<ServerCommands> server;

  [[nodiscard]] std::vector<RunCommand> timed_runs() const {
    std::vector<RunCommand> timed = runs;
    std::erase_if(timed, [](const RunCommand& run) { return run.weight == 0; });
    return timed;
  }
  bool operator==(const Workload&) const = default;
};

struct TuneSpec {
  unsigned max_trials = 0;
  double min_gain = 0;
  std::vector<std::string> transforms;
  bool tti_only = false;
  std::optional<double> max_code_growth;
  std::optional<double> max_compile_growth;
  bool no_profile = false;

  [[nodiscard]] bool wants_profile() const {
    return !no_profile && !tti_only && transforms.empty();
  }
};

struct CheckSpec {
  std::filesystem::path plan_file;
};

struct SweepSpec {
  std::string transform;
  unsigned max_trials = 0;
  unsigned rounds = 0;
};

struct CalibrateSpec {
  std::string compiler;
  std::vector<std::string> marches;
};

struct SlurmSpec {
  std::string partition;
  std::string constraint;
  unsigned nodes = 0;
};

struct JobSpec {
  Surroundings caller;
  Workload workload;
  double budget_seconds = 0;
  std::uint64_t seed = 0;
  bool fp_as_flags_allow = false;
  /// One of these four.
  std::optional<TuneSpec> tune;
  std::optional<SweepSpec> sweep;
  std::optional<CalibrateSpec> calibrate;
  std::optional<CheckSpec> check;
  bool one_at_a_time = false;
  std::optional<SlurmSpec> slurm;
};

}  // namespace truecost
