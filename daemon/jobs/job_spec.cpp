#include "daemon/jobs/job_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "daemon/calibrate/calibration_job.h"
#include "daemon/check/output_check.h"
#include "models/plan/catalogue.h"
#include "support/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr double kLongestBudget = 30 * 24 * 3600;
constexpr std::size_t kMostRuns = 1000;

void check_transform(const std::string& name) {
  if (find_transform(name) != nullptr) return;
  std::vector<std::string_view> known;
  for (const Transform& transform : transforms()) known.push_back(transform.name);
  throw Error("unknown transform '{}'; choose from {}", name, fmt::join(known, ", "));
}

void check_workload(const Workload& workload) {
  if (workload.build.empty()) throw Error("no build command; give one with --build");
  if (workload.runs.size() > kMostRuns) throw Error("more than {} run commands", kMostRuns);
  for (const RunCommand& run : workload.runs) {
    if (run.command.empty()) throw Error("a run command is empty");
    if (!std::isfinite(run.weight) || run.weight < 0) {
      throw Error("the weight of `{}` must be a number that is not negative", run.command);
    }
  }
  if (std::ranges::none_of(workload.runs, [](const auto& run) { return run.weight > 0; })) {
    throw Error("no command to time; give one with --run");
  }
  if (workload.server && (workload.server->start.empty() || workload.server->ready.empty()))
    throw Error("a server needs both --start and --ready");
  const OutputCheck compiles_its_expressions(workload, {});
}

}  // namespace

void check_spec(const JobSpec& spec) {
  const double budget = spec.budget_seconds;
  if (std::isnan(budget) || budget <= 0 || budget > kLongestBudget) {
    throw Error("the budget must be more than nothing, and at most 30 days");
  }
  const fs::path& directory = spec.caller.directory;
  if (!directory.is_absolute() || !fs::is_directory(directory)) {
    throw Error("the caller's directory is not the absolute path of a folder");
  }
  if (spec.slurm && spec.slurm->nodes > kMostNodes)
    throw Error("a job can use at most {} nodes", kMostNodes);
  if (spec.calibrate) {
    check_calibration(*spec.calibrate);
    if (spec.workload != Workload())
      throw Error("a calibration measures its own kernels, and takes no workload");
    return;
  }
  if (spec.sweep) {
    check_transform(spec.sweep->transform);
    if (spec.workload.build.empty() && spec.workload.runs.empty()) return;
  } else if (spec.tune) {
    std::ranges::for_each(spec.tune->transforms, check_transform);
    if (!std::isfinite(spec.tune->min_gain) || spec.tune->min_gain < 0) {
      throw Error("the least gain must be a number that is not negative");
    }
  } else if (spec.check) {
    if (!spec.check->plan_file.is_absolute()) throw Error("the plan file's path is not absolute");
  } else {
    throw Error("the job is not a tuning, a sweep, a calibration or a check");
  }
  check_workload(spec.workload);
}

}  // namespace truecost
