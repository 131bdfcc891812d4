// The options of `tune`, `check`, `sweep` and `calibrate` as typed, and the job that they ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/records/job_spec.h"

namespace truecost {

struct JobOptions {
  std::optional<std::string> build;
  std::vector<std::string> runs;
  std::vector<std::string> weights;
  std::vector<std::string> check_runs;
  std::optional<std::string> start;
  std::optional<std::string> ready;
  std::optional<std::string> budget;
  std::string seed = "0";
  std::string fp = "exact";
  std::optional<std::string> max_trials;
  bool one_at_a_time = false;
  bool json = false;
  bool detach = false;
  std::optional<std::string> config;

  bool slurm = false;
  std::optional<std::string> partition;
  std::optional<std::string> constraint;
  std::optional<std::string> nodes;

  std::vector<std::string> compare_files;
  std::vector<std::string> masks;
  std::string tolerance = "0";
  std::optional<std::string> check;
  std::optional<std::string> maximize;
  std::optional<std::string> minimize;

  std::string min_gain = "1%";
  std::optional<std::string> max_code_growth;
  std::optional<std::string> max_compile_growth;
  std::vector<std::string> transforms;
  bool tti_only = false;
  bool no_profile = false;

  std::optional<std::string> rounds;

  bool measure = false;
  bool prune = false;

  std::vector<std::string> marches;
  std::optional<std::string> compiler;
};

/// All throw Error for options that make no job. The spec has no caller yet.
JobSpec tune_spec(const JobOptions& options);
JobSpec sweep_spec(const std::string& transform, const JobOptions& options);
JobSpec calibrate_spec(const JobOptions& options);
/// It names no plan file yet.
JobSpec check_spec(const JobOptions& options);
std::string build_command(const JobOptions& options);

}  // namespace truecost
