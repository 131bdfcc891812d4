#include "daemon/nodes/slurm_allocation.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>
#include <list>
#include <random>
#include <sstream>

#include "daemon/nodes/slurm_node.h"
#include "support/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kWaitForOthers{10};
constexpr int kSpareMinutes = 5;
// Slurm may grant as little as this, where the partition's limit is less than the budget.
constexpr int kFewestMinutes = 10;

/// Or ours would take settings from the allocation that the caller's shell is in.
void leave_callers_job(Surroundings& surroundings) {
  const auto is_job = [](const std::string& entry) { return entry.starts_with("SLURM_JOB_ID="); };
  if (std::ranges::none_of(surroundings.environment, is_job)) return;
  std::erase_if(surroundings.environment, [](const std::string& entry) {
    return entry.starts_with("SLURM_") && !entry.starts_with("SLURM_CONF") &&
           !entry.starts_with("SLURM_ACCOUNT=") && !entry.starts_with("SLURM_QOS=");
  });
}

/// Our messages go through srun's standard streams, which these would label or send elsewhere.
void keep_streams_plain(Surroundings& surroundings) {
  constexpr std::array kNames = {
      "SLURM_LABELIO=", "SLURM_STDINMODE=", "SLURM_STDOUTMODE=", "SLURM_STDERRMODE=",
      "SRUN_INPUT=",    "SRUN_OUTPUT=",     "SRUN_ERROR=",       "SLURM_UNBUFFEREDIO="};
  std::erase_if(surroundings.environment, [&](const std::string& entry) {
    return std::ranges::any_of(kNames, [&](const char* name) { return entry.starts_with(name); });
  });
}

/// Slurm may grant less than was asked for, and says so only when it is asked.
void tell_of_lesser_grant(Node& node, const Allocation& wanted, const std::stop_token& stop) {
  const std::string job = node.facts().slurm_job;
  if (job.empty()) return;
  const Completion asked =
      run_command({.text = fmt::format("export SLURM_TIME_FORMAT=%s; set -- $(squeue --noheader "
                                       "--jobs={} --format='%e %P') && echo \"$1\" && "
                                       "sinfo --noheader --partition=\"$2\" --format=%h",
                                       shell_word(job)),
                   .surroundings = wanted.surroundings,
                   .time_limit = kWaitForOthers},
                  stop);
  std::int64_t end = 0;
  std::istringstream(asked.standard_output) >> end;
  if (const Seconds left(end - std::time(nullptr)); end > 0 && left < wanted.budget) {
    wanted.note(fmt::format(
        "Slurm grants {} for only {:.0f} min; the job will then wait for another node, and go on",
        node.facts().host, left.count() / 60));
  }
  if (asked.standard_output.find("FORCE") != std::string::npos) {
    wanted.note(
        fmt::format("the partition has OverSubscribe=FORCE, so other jobs may share {} and make "
                    "its timings noisy; choose another with --partition",
                    node.facts().host));
  }
}

// With --exclusive, srun itself would give its task only the CPUs that it asked for.
Command slurm_command(const Allocation& wanted) {
  const int minutes = static_cast<int>(1.1 * wanted.budget.count() / 60) + kSpareMinutes;
  std::string text = fmt::format(
      "exec salloc --job-name=truecost --nodes=1 --ntasks=1 --exclusive --mem=0 --time={} "
      "--time-min={}",
      minutes, std::min(minutes, kFewestMinutes));
  if (!wanted.spec.partition.empty()) text += " --partition=" + shell_word(wanted.spec.partition);
  if (!wanted.spec.constraint.empty())
    text += " --constraint=" + shell_word(wanted.spec.constraint);
  Command command{.text = text + " srun --whole --cpu-bind=none --mpi=none --chdir=/ " +
                          shell_word(program_folder() / "truecostd") + " --node",
                  .surroundings = wanted.surroundings};
  leave_callers_job(command.surroundings);
  keep_streams_plain(command.surroundings);
  return command;
}

/// A folder of the same name is not enough, so it looks for a new file.
bool shares(Node& node, const fs::path& folder) {
  const fs::path mark = folder / fmt::format(".truecost-{:08x}", std::random_device()());
  const bool marked = std::ofstream(mark).is_open();
  const std::unique_ptr<const char, int (*)(const char*)> removal(mark.c_str(), ::unlink);
  return node.dates_of({marked ? mark : folder}).at(0) != Node::kMissing;
}

void require_suitable(Node& node, const Allocation& wanted, const std::string& target) {
  const NodeFacts& facts = node.facts();
  if (facts.version != TRUECOST_VERSION)
    throw Error("{} has truecost {}, and this is " TRUECOST_VERSION, facts.host, facts.version);
  if (!target.empty() && facts.target != target) {
    throw Error("{} is {}, and the job measures {}; choose the nodes with --constraint", facts.host,
                facts.target, target);
  }
  for (const fs::path& folder : wanted.shared_folders) {
    if (shares(node, folder)) continue;
    throw Error(
        "{} does not see {}; the project and TRUECOST_HOME must be on a file system that it shares",
        facts.host, folder.string());
  }
}

/// Two metrics are never compared.
void require_same_metric(const NodeFacts& one, const NodeFacts& other) {
  if (one.perf.allows_events != other.perf.allows_events)
    throw Error("only one of {} and {} allows perf events", one.host, other.host);
  if (one.perf.counts_cycles != other.perf.counts_cycles)
    throw Error("only one of {} and {} counts cycles", one.host, other.host);
}

}  // namespace

// One Slurm job for each node, so that ours starts as soon as any is free.
Nodes allocate_nodes(const Allocation& wanted, const std::stop_token& stop) {
  const unsigned count = std::max(wanted.spec.nodes, 1U);
  std::list<std::unique_ptr<SlurmNode>> pending;
  while (pending.size() < count)
    pending.push_back(std::make_unique<SlurmNode>(slurm_command(wanted)));

  Nodes ready;
  std::string trouble;
  Clock::time_point deadline = Clock::time_point::max();
  const auto is_settled = [&](std::unique_ptr<SlurmNode>& node) {
    try {
      if (!node->wait_until_ready(Seconds(0.05))) {
        if (const std::string said = node->take_messages(); !said.empty()) wanted.note(said);
        return false;
      }
      require_suitable(*node, wanted, ready.empty() ? wanted.target : ready[0]->facts().target);
      if (!ready.empty()) require_same_metric(node->facts(), ready[0]->facts());
      ready.push_back(std::move(node));
      deadline = std::min(deadline, Clock::now() + kWaitForOthers);
    } catch (const std::runtime_error& failure) {
      trouble = failure.what();
    }
    return true;
  };
  while (!pending.empty() && Clock::now() < deadline) {
    if (stop.stop_requested()) throw NodeLost("the job was cancelled");
    pending.remove_if(is_settled);
  }
  if (ready.empty()) throw Error("no node to measure on: {}", trouble);
  tell_of_lesser_grant(*ready.front(), wanted, stop);
  if (ready.size() < count) {
    wanted.note(fmt::format("going on with {} of {} nodes: {}", ready.size(), count,
                            trouble.empty() ? "the others are busy" : trouble));
  }
  return ready;
}

}  // namespace truecost
