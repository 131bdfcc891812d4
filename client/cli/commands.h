// What each subcommand does. Each returns the exit status, or throws Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/records/job_spec.h"

namespace truecost {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitInterrupted = 130;

struct FollowOptions {
  bool json = false;
  /// Print the job's number, and leave.
  bool detach = false;
};

/// Both queue a job in the caller's surroundings, and follow it to its end. Ctrl-C cancels it.
int run_job(JobSpec spec, FollowOptions options);
/// A budget of 0 keeps the job's own.
int resume_job(std::int64_t job, double budget_seconds, FollowOptions options);
/// Ctrl-C leaves the job running.
int watch_job(std::int64_t job, bool json);

/// Builds, and fails unless every entry of the plan file applies, or is dropped by `prune`. Then
/// runs the `measurement`.
int check_plan(const std::string& build, std::optional<JobSpec> measurement, bool prune);

int list_knobs(bool json);

/// "-" is standard output. Unless `all`, only the plans that were made in or under this folder.
int export_plans(const std::filesystem::path& file, bool all);
int import_plans(const std::filesystem::path& file);
/// The same plans as export_plans, to the daemon that TRUECOST_SERVER names.
int publish_plans(bool all, bool with_model);
int show_history();
/// 0 for the latest change.
int roll_back(std::int64_t job, bool undo);

int show_status();
int list_jobs();
int cancel_job(std::int64_t job);
int stop_daemon();
int back_up(const std::filesystem::path& file);
int prune_samples(unsigned days);

/// With no compilers named, it looks for the usual ones.
int run_doctor(const std::vector<std::string>& compilers);

}  // namespace truecost
