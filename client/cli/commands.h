// What each subcommand does. Each returns the exit status, or throws Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace truecost {

namespace v1 {
class JobSpec;
}

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitInterrupted = 130;

/// Submits a job in the caller's surroundings, and follows it to its end.
int run_job(v1::JobSpec spec, bool json);

int list_knobs(bool json);

/// "-" is standard output. Unless `all`, only the plans that were made in or under this folder.
int export_plans(const std::filesystem::path& file, bool all);
int import_plans(const std::filesystem::path& file);
int show_history();
/// 0 for the latest change.
int roll_back(std::int64_t job);

int show_status();
int list_jobs();
int cancel_job(std::int64_t job);
int stop_daemon();

/// With no compilers named, it looks for the usual ones.
int run_doctor(const std::vector<std::string>& compilers);

}  // namespace truecost
