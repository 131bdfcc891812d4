#include "daemon/trial/workload_runner.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "support/error.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

constexpr int kTriesForCounters = 5;
constexpr Seconds kRunSlack{2};

/// Output that only has to be equal is kept just far enough to show where it differs.
std::size_t kept_output(const Workload& workload) {
  const OutputRules& rules = workload.output;
  const bool is_read = !rules.masks.empty() || rules.tolerance > 0 ||
                       !rules.check_command.empty() || workload.maximize || workload.minimize;
  return is_read ? kMaxOutputBytes : std::size_t{4} << 20;
}

}  // namespace

std::string metric_name(Metric metric) {
  constexpr std::array kNames = {"cycles", "task-clock", "wall", "score"};
  return kNames.at(static_cast<std::size_t>(metric));
}

WorkloadRunner::WorkloadRunner(JobContext& job) : job_(job) {
  for (const RunCommand& run : job.spec.workload.runs) {
    (run.weight > 0 ? timed_ : checked_)
        .push_back({.text = run.command,
                    .weight = run.weight,
                    .check = OutputCheck(job.spec.workload, job.spec.caller)});
  }
}

Command WorkloadRunner::command_for(const Entry& entry, Surroundings surroundings) const {
  return {.text = entry.text,
          .surroundings = std::move(surroundings),
          .time_limit = entry.time_limit,
          .kept_output = kept_output(job_.spec.workload)};
}

Measurement WorkloadRunner::execute(const Entry& entry, bool sample, bool trace_files) {
  job_.checkpoint();
  entry.check.prepare();
  Command command = command_for(entry, job_.node_surroundings());
  command.trace_files = trace_files;
  std::vector<Measurement> measured = job_.first_node().measure(
      {command}, {.sample = sample, .pin = entry.pin, .expected_time = entry.cpu_time}, job_.stop);
  if (job_.stop.stop_requested()) throw Cancelled();
  return std::move(measured.at(0));
}

Measurement WorkloadRunner::learn(Entry& entry) {
  entry.time_limit = std::max(job_.time_left(), Seconds(1));
  entry.pin = false;
  Measurement measured = execute(entry, /*sample=*/true, traces_files_);
  const Completion& run = measured.completion;
  if (traces_files_ && (!run.files || run.files->lacked_rights)) {
    traces_files_ = false;
    job_.warn(fmt::format("a change of input will go unnoticed, since the run {}", kWhyUntraced));
    if (run.files) return learn(entry);
  }
  if (run.ending == Ending::kTimedOut) {
    throw Error("the budget ended during the first run of `{}`; shorten it or raise --budget",
                entry.text);
  }
  if (!run.succeeded()) {
    throw Error("the run `{}` {}{}", entry.text, run.describe_ending(), output_tail(run));
  }
  if (run.files) job_.watched.add_run(*run.files, entry.text);
  entry.check.learn_baseline(run, job_.stop);
  entry.time_limit = kRunSlack + (5 * run.wall);
  entry.pin = !measured.parallel;
  entry.cpu_time = measured.task_clock;
  return measured;
}

WorkloadRun WorkloadRunner::learn() {
  WorkloadRun runs;
  for (Entry& entry : timed_) runs.push_back({.measurement = learn(entry)});

  const auto all = [&](auto holds) {
    return std::ranges::all_of(runs, holds, &CommandRun::measurement);
  };
  if (std::ranges::all_of(timed_, [](const Entry& entry) { return entry.check.has_score(); })) {
    metric_ = Metric::kScore;
  } else if (!all([](const Measurement& run) { return !run.parallel; })) {
    metric_ = Metric::kWall;
  } else {
    const bool counted = all([](const Measurement& run) { return run.hardware.has_value(); });
    metric_ = counted ? Metric::kCycles : Metric::kTaskClock;
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].cost = cost_of(timed_[i], runs[i].measurement);
  }
  return runs;
}

void WorkloadRunner::learn_checks() {
  for (Entry& entry : checked_) learn(entry);
  if (const std::optional<Failure> failure = run_checks()) blame_baseline(*failure);
  for (const std::string& file : timed_.front().check.unwritten_files()) {
    const auto skips = [&](const Entry& entry) {
      return std::ranges::count(entry.check.unwritten_files(), file) > 0;
    };
    if (std::ranges::all_of(timed_, skips) && std::ranges::all_of(checked_, skips)) {
      throw Error("no run writes {}, which --compare names", file);
    }
  }
}

void WorkloadRunner::blame_baseline(const Failure& failure) {
  if (failure.outcome != "differs") {
    throw Error("the untuned build does not run reliably: {}", failure.detail);
  }
  throw Error(
      "the untuned build disagrees with itself: {}\n"
      "Leave out such text with --mask REGEX, allow numbers to differ with --tolerance, name a "
      "printed rate with --maximize or --minimize, or judge the results with --check CMD.",
      failure.detail);
}

std::optional<Failure> WorkloadRunner::judge(const Entry& entry, const Completion& run) const {
  // A change of input is no fault of the build that ran on it.
  if (!run.succeeded()) {
    job_.watched.require_unchanged();
    return Failure{
        .outcome = run.ending == Ending::kTimedOut ? "hung" : "crashed",
        .detail = fmt::format("`{}` {}{}", entry.text, run.describe_ending(), output_tail(run)),
        .may_be_chance = run.ending == Ending::kTimedOut || !run.crashed()};
  }
  std::optional<std::string> difference = entry.check.difference(run, job_.stop);
  if (job_.stop.stop_requested()) throw Cancelled();
  if (!difference) return std::nullopt;
  job_.watched.require_unchanged();
  return Failure{.outcome = "differs", .detail = *std::move(difference)};
}

double WorkloadRunner::cost_of(const Entry& entry, const Measurement& measured) const {
  if (metric_ == Metric::kScore) return entry.check.score_cost(measured.completion);
  if (metric_ == Metric::kWall) return measured.completion.wall.count();
  if (metric_ == Metric::kTaskClock) return measured.task_clock.count();
  return static_cast<double>(measured.hardware.value().cycles);
}

std::variant<WorkloadRun, Failure> WorkloadRunner::run(bool sample) {
  WorkloadRun runs;
  for (const Entry& entry : timed_) {
    Measurement measured;
    for (int tries = 0; tries == 0 || (metric_ == Metric::kCycles && !measured.hardware); ++tries) {
      if (tries == kTriesForCounters) {
        throw Error("another program keeps taking the hardware counters; stop it and tune again");
      }
      measured = execute(entry, sample);
      if (std::optional<Failure> failure = judge(entry, measured.completion)) return *failure;
    }
    const double cost = cost_of(entry, measured);
    runs.push_back({.measurement = std::move(measured), .cost = cost});
  }
  return runs;
}

std::vector<Measurement> WorkloadRunner::measure_in(const std::vector<RunSlot>& places,
                                                    const Entry& entry, bool at_once) const {
  std::map<Node*, std::vector<std::size_t>> by_node;
  for (std::size_t i = 0; i < places.size(); ++i) by_node[places[i].node].push_back(i);
  std::vector<Measurement> all(places.size());
  const auto work = [&](Node* node, const std::vector<std::size_t>& own) {
    const MeterOptions options{
        .sample = true, .pin = at_once || entry.pin, .expected_time = entry.cpu_time};
    std::vector<Command> commands;
    for (const std::size_t index : own) {
      Command& command = commands.emplace_back(command_for(entry, places[index].surroundings));
      const auto sharing = std::ranges::count_if(own, [&](std::size_t other) {
        return places[other].surroundings.cpus == command.surroundings.cpus;
      });
      if (at_once) {
        command.time_limit = kRunSlack + (sharing * (entry.time_limit - kRunSlack));
      } else {
        all[index] = std::move(node->measure({command}, options, job_.stop).at(0));
      }
    }
    if (!at_once) return;
    std::vector<Measurement> measured = node->measure(commands, options, job_.stop);
    for (std::size_t i = 0; i < own.size(); ++i) all[own[i]] = std::move(measured.at(i));
  };
  const std::vector<std::pair<Node*, std::vector<std::size_t>>> shares(by_node.begin(),
                                                                       by_node.end());
  run_side_by_side(shares.size(), shares.size(),
                   [&](std::size_t i) { work(shares[i].first, shares[i].second); });
  return all;
}

std::optional<std::vector<WorkloadRun>> WorkloadRunner::run_isolated(
    const std::vector<RunSlot>& places, bool at_once) {
  std::vector<WorkloadRun> runs(places.size());
  for (const Entry& entry : timed_) {
    job_.checkpoint();
    std::vector<Measurement> measured;
    try {
      measured = measure_in(places, entry, at_once);
    } catch (const Error& refusal) {
      spdlog::info("job {}: {}", job_.id, refusal.what());
      return std::nullopt;
    }
    if (job_.stop.stop_requested()) throw Cancelled();
    for (std::size_t i = 0; i < measured.size(); ++i) {
      if (judge(entry, measured[i].completion) ||
          (metric_ == Metric::kCycles && !measured[i].hardware)) {
        return std::nullopt;
      }
      const double cost = cost_of(entry, measured[i]);
      runs[i].push_back({.measurement = std::move(measured[i]), .cost = cost});
    }
  }
  return runs;
}

std::optional<Failure> WorkloadRunner::run_checks() {
  for (const Entry& entry : checked_) {
    if (auto failure = judge(entry, execute(entry, /*sample=*/false).completion)) return failure;
  }
  return std::nullopt;
}

std::vector<double> WorkloadRunner::weights() const {
  double sum = 0;
  for (const Entry& entry : timed_) sum += entry.weight;
  std::vector<double> shares;
  shares.reserve(timed_.size());
  for (const Entry& entry : timed_) shares.push_back(entry.weight / sum);
  return shares;
}

bool WorkloadRunner::checks_only_exit_status() const {
  const auto blind = [](const Entry& entry) { return entry.check.checks_only_exit_status(); };
  return std::ranges::all_of(timed_, blind) && std::ranges::all_of(checked_, blind);
}

}  // namespace truecost
