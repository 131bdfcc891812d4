#include "daemon/jobs/job_runner.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "daemon/check/output_check.h"
#include "daemon/check/printable.h"
#include "daemon/jobs/build_tree.h"
#include "daemon/jobs/calibration_job.h"
#include "daemon/jobs/kernel_workload.h"
#include "daemon/jobs/sweep_job.h"
#include "daemon/jobs/tune_job.h"
#include "daemon/measure/cpus.h"
#include "models/catalogue.h"
#include "models/error.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr double kLongestBudget = 30 * 24 * 3600;
constexpr int kMostRuns = 1000;

void check_transform(const std::string& name) {
  if (find_transform(name) != nullptr) return;
  std::vector<std::string_view> known;
  for (const Transform& transform : transforms()) known.push_back(transform.name);
  throw Error("unknown transform '{}'; choose from {}", name, fmt::join(known, ", "));
}

void check_workload(const v1::Workload& workload) {
  if (workload.build().empty()) throw Error("no build command; give one with --build");
  if (workload.runs_size() > kMostRuns) throw Error("more than {} run commands", kMostRuns);
  for (const v1::RunCommand& run : workload.runs()) {
    if (run.command().empty()) throw Error("a run command is empty");
    if (!std::isfinite(run.weight()) || run.weight() < 0) {
      throw Error("the weight of `{}` must be a number that is not negative", run.command());
    }
  }
  if (std::ranges::none_of(workload.runs(), [](const auto& run) { return run.weight() > 0; })) {
    throw Error("no command to time; give one with --run");
  }
  const OutputCheck compiles_its_expressions(workload, {});
}

v1::Machine this_machine() {
  utsname system{};
  ::uname(&system);
  v1::Machine machine;
  machine.add_hosts(printable(system.nodename));
  machine.set_cpu(printable(cpu_model()));
  machine.set_cpus(allowed_cpus().size());
  return machine;
}

void attempt(v1::Job& record, const std::function<void()>& step) {
  try {
    step();
  } catch (const Cancelled&) {
    record.set_state(v1::JOB_STATE_CANCELLED);
  } catch (const std::exception& failure) {
    if (record.state() == v1::JOB_STATE_FAILED) return;
    record.set_state(v1::JOB_STATE_FAILED);
    record.set_error(printable(failure.what()));
  }
}

}  // namespace

void check_spec(const v1::JobSpec& spec) {
  const double budget = spec.budget_seconds();
  if (std::isnan(budget) || budget <= 0 || budget > kLongestBudget) {
    throw Error("the budget must be more than nothing, and at most 30 days");
  }
  const fs::path directory = spec.caller().directory();
  if (!directory.is_absolute() || !fs::is_directory(directory)) {
    throw Error("the caller's directory is not the absolute path of a folder");
  }
  if (spec.has_calibrate()) {
    check_calibration(spec.calibrate());
    if (spec.has_workload())
      throw Error("a calibration measures its own kernels, and takes no workload");
    return;
  }
  if (spec.has_sweep()) {
    check_transform(spec.sweep().transform());
    if (spec.workload().build().empty() && spec.workload().runs().empty()) return;
  } else if (spec.has_tune()) {
    std::ranges::for_each(spec.tune().transforms(), check_transform);
    if (!std::isfinite(spec.tune().min_gain()) || spec.tune().min_gain() < 0) {
      throw Error("the least gain must be a number that is not negative");
    }
  } else {
    throw Error("the job is not a tuning, a sweep or a calibration");
  }
  check_workload(spec.workload());
}

void run_job(JobContext& job) {
  v1::Job& record = job.record;
  *record.mutable_machine() = this_machine();
  const bool own_kernels = job.spec.workload().build().empty();
  std::optional<BuildTree> tree;
  record.set_state(v1::JOB_STATE_DONE);
  attempt(record, [&] {
    fs::remove_all(job.scratch);
    fs::create_directories(job.scratch);
    if (job.spec.has_calibrate()) {
      *record.mutable_calibrate() = calibrate(job);
      return;
    }
    if (own_kernels) use_built_in_kernels(job);
    tree.emplace(job);
    if (job.spec.has_tune()) {
      *record.mutable_tune() = tune(job, *tree);
    } else {
      *record.mutable_sweep() = sweep(job, *tree);
    }
  });
  if (tree && !own_kernels) attempt(record, [&] { tree->restore(); });
  std::error_code already_gone;
  fs::remove_all(job.scratch, already_gone);

  if (record.has_calibrate()) record.mutable_calibrate()->set_seconds(job.elapsed().count());
  if (record.has_sweep()) record.mutable_sweep()->set_seconds(job.elapsed().count());
  if (record.has_tune()) {
    record.mutable_tune()->set_seconds(job.elapsed().count());
    record.mutable_tune()->set_build_seconds(tree->build_time().count());
  }
  spdlog::info("job {} ended as {} after {:.1f} s", job.id, v1::JobState_Name(record.state()),
               job.elapsed().count());
}

}  // namespace truecost
