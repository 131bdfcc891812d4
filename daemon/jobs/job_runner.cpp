#include "daemon/jobs/job_runner.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>

#include "daemon/calibrate/calibration_job.h"
#include "daemon/nodes/local_node.h"
#include "daemon/nodes/slurm_allocation.h"
#include "daemon/sweep/kernel_workload.h"
#include "daemon/sweep/sweep_job.h"
#include "daemon/trial/build_tree.h"
#include "daemon/tune/check_job.h"
#include "daemon/tune/tune_job.h"
#include "support/error.h"
#include "support/locations.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr int kMostRetries = 3;
// A node that lasted this long was lost to a time limit or by chance, and not for good.
constexpr std::chrono::minutes kLongHold{5};

void take_nodes(JobContext& job) {
  Job& record = job.record;
  const std::string earlier = record.machine.hosts.empty() ? "" : record.target;
  if (job.spec.slurm) {
    job.note("asking Slurm for nodes; the budget starts once it gives one");
    job.nodes = allocate_nodes({.spec = *job.spec.slurm,
                                .surroundings = job.spec.caller,
                                .budget = job.budget(),
                                .shared_folders = {job.spec.caller.directory, job.scratch},
                                .target = earlier,
                                .note = [&](const std::string& text) { job.note(text); }},
                               job.stop);
    job.started = std::chrono::steady_clock::now();
  } else {
    job.nodes.push_back(std::make_unique<LocalNode>(job.spec.caller.cpus));
  }
  const NodeFacts& facts = job.first_node().facts();
  if (!earlier.empty() && earlier != facts.target)
    throw Error("the job measured {}, and this is {}; start a new one", earlier, facts.target);
  record.target = facts.target;
  Machine& machine = record.machine;
  machine.cpu = facts.cpu_model;
  machine.cpus = facts.cpus;
  for (const auto& node : job.nodes) {
    if (std::ranges::count(machine.hosts, node->facts().host) == 0)
      machine.hosts.push_back(node->facts().host);
  }
  if (job.spec.slurm)
    job.note(fmt::format("measuring {} on {} node{}", facts.target, job.nodes.size(),
                         job.nodes.size() == 1 ? "" : "s"));
}

/// A job's builds are for the CPU that it measures, and take their plans from this daemon.
void aim_builds(JobContext& job) {
  Surroundings& around = job.spec.caller;
  const std::string assignment = kTargetVariable + std::string("=");
  for (const std::string& entry : around.environment) {
    if (entry.starts_with(assignment) && entry != assignment && entry != assignment + job.target())
      job.warn(fmt::format("{} does not apply to a job, which measures {}", kTargetVariable,
                           job.target()));
  }
  set_variable(around, kTargetVariable, job.target() == host_target() ? "" : job.target());
  set_variable(around, kServerVariable, "");
  set_variable(around, kTokenVariable, "");
}

std::string cause_of(JobContext& job, const std::exception& failure) {
  try {
    job.require_free_space();
    job.watched.require_unchanged();
  } catch (const FileChanged& change) {
    return change.what();
  } catch (const Error& full) {
    return fmt::format("{}\nWhat failed: {}", full.what(), failure.what());
  }
  return failure.what();
}

/// False when a node was lost.
bool attempt(JobContext& job, const std::function<void()>& step) {
  Job& record = job.record;
  const auto fail = [&](const std::string& why) {
    if (record.state == JobState::kFailed) return;
    record.state = JobState::kFailed;
    record.error = printable(job.secrets.hide(why));
  };
  try {
    step();
  } catch (const Cancelled&) {
    if (!record.has_result()) record.state = JobState::kCancelled;
  } catch (const NodeLost& loss) {
    if (record.has_result()) return true;
    if (!job.stop.stop_requested()) {
      fail(loss.what());
      return false;
    }
    record.state = JobState::kCancelled;
  } catch (const FileChanged& change) {
    fail(change.what());
  } catch (const std::exception& failure) {
    fail(cause_of(job, failure));
  }
  return true;
}

/// False when a node was lost.
bool run_once(JobContext& job, const std::function<void()>& on_start) {
  Job& record = job.record;
  const bool own_kernels = job.spec.workload.build.empty();
  std::optional<BuildTree> tree;
  record.state = JobState::kRunning;
  record.error = {};
  const bool kept_nodes = attempt(job, [&] {
    fs::remove_all(job.scratch);
    fs::create_directories(job.scratch);
    take_nodes(job);
    on_start();
    aim_builds(job);
    if (job.spec.calibrate) return calibrate(job);
    if (own_kernels) use_built_in_kernels(job);
    job.watched = WatchedFiles(job.scratch);
    tree.emplace(job);
    if (job.spec.check) return check_plan_file(job, *tree);
    job.spec.tune.has_value() ? tune(job, *tree) : sweep(job, *tree);
  });
  job.nodes.clear();
  if (tree && !own_kernels && !tree->is_restored()) attempt(job, [&] { tree->restore(); });
  job.watched = {};
  std::error_code already_gone;
  fs::remove_all(job.scratch, already_gone);

  if (record.state == JobState::kRunning) record.state = JobState::kDone;
  const double seconds = (job.spent + job.elapsed()).count();
  if (record.calibrate) record.calibrate->seconds = seconds;
  if (record.sweep) record.sweep->seconds = seconds;
  if (tree && record.tune) {
    record.tune->seconds = seconds;
    record.tune->build_seconds = (job.spent_building + tree->build_time()).count();
  }
  return kept_nodes;
}

}  // namespace

void run_job(JobContext& job, const std::function<void()>& on_start) {
  // Copies of a server would want the same port.
  job.spec.one_at_a_time |= job.spec.workload.server.has_value();
  const JobSpec spec = job.spec;
  for (int retries = 0; !run_once(job, on_start); ++retries) {
    if (job.elapsed() > kLongHold) retries = 0;
    if (retries == kMostRetries) {
      job.record.error.append(
          fmt::format("\nThat was the last of {} tries; `truecost resume {}` goes on from here.",
                      kMostRetries + 1, job.id));
      break;
    }
    job.warn(job.record.error + "\nIts last runs do not count. Trying again.");
    job.spec = spec;
    job.progress = {};
  }
  spdlog::info("job {} ended {} a result after {:.1f} s", job.id,
               job.record.has_result() ? "with" : "without", job.elapsed().count());
}

}  // namespace truecost
