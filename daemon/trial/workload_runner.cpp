#include "daemon/trial/workload_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "support/error.h"
#include "support/printable.h"
#include "support/side_by_side.h"

namespace truecost {
namespace {

constexpr unsigned kTriesForCounters = 3;
constexpr unsigned kTriesForRecords = 5;
constexpr Seconds kRunSlack{2};

Seconds time_limit_after(const Completion& usual) { return kRunSlack + (5 * usual.wall); }

/// Output that only has to be equal is kept just far enough to show where it differs.
std::size_t kept_output(const Workload& workload) {
  const OutputRules& rules = workload.output;
  const bool is_read = !rules.masks.empty() || rules.tolerance > 0 ||
                       !rules.check_command.empty() || workload.maximize || workload.minimize;
  return is_read ? kMaxOutputBytes : std::size_t{4} << 20;
}

}  // namespace

std::string metric_name(Metric metric) {
  constexpr std::array kNames = {"cycles", "task-clock", "cpu-time", "wall", "score"};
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

Command WorkloadRunner::command_for(const Entry& entry, const Form& form,
                                    Surroundings surroundings) const {
  return {.text = form.prelude + entry.text,
          .surroundings = std::move(surroundings),
          .time_limit = form.time_limit,
          .kept_output = kept_output(job_.spec.workload)};
}

MeterOptions WorkloadRunner::options_for(const Entry& entry, const Form& form, bool sample) const {
  return {.sample = sample,
          .pin = entry.pin,
          .expected_time = form.cpu_time,
          .watch_every_cpu = entry.chooses_cpus,
          .by_ptrace = !job_.first_node().facts().perf.allows_events,
          .server = job_.spec.workload.server};
}

std::string WorkloadRunner::describe_failure(const Entry& entry, const Measurement& run) const {
  const Completion& done = run.completion;
  if (run.server_fault.empty())
    return fmt::format("`{}` {}{}", entry.text, done.describe_ending(), output_tail(done));
  const ServerCommands& server = *job_.spec.workload.server;
  if (done.ending == Ending::kTimedOut) {
    return fmt::format("`{}` had not succeeded {:.0f} s after `{}` was started{}", server.ready,
                       done.wall.count(), server.start, output_tail(done));
  }
  return fmt::format("the server `{}` {} {}{}", server.start, done.describe_ending(),
                     run.server_fault, output_tail(done));
}

std::vector<Measurement> WorkloadRunner::execute(const Entry& entry, const MeterOptions& options,
                                                 bool trace_files) {
  job_.checkpoint();
  entry.check.prepare();
  Command command = command_for(entry, entry.whole, job_.node_surroundings());
  command.trace_files = trace_files;
  std::vector<Measurement> measured = job_.first_node().measure({command}, options, job_.stop);
  if (job_.stop.stop_requested()) throw Cancelled();
  return measured;
}

std::vector<Measurement> WorkloadRunner::measure_whole(
    Entry& entry, const Form& form, bool sample,
    const std::function<std::vector<Measurement>(const MeterOptions&)>& take) {
  MeterOptions options = options_for(entry, form, sample);
  for (unsigned uncounted_tries = 0;;) {
    std::vector<Measurement> measured = take(options);
    const auto any = [&](auto holds) { return std::ranges::any_of(measured, holds); };
    if (any([](const Measurement& run) { return !run.completion.succeeded(); })) return measured;
    if (any(&Measurement::left_its_cpu)) {
      options.watch_every_cpu = entry.chooses_cpus = true;
    } else if (any(&Measurement::lost_records)) {
      if (++options.lossy_tries == kTriesForRecords) {
        throw Error(
            "the kernel dropped profile records in {} runs of `{}` in a row, since truecost got no "
            "CPU to read them; stop other work and tune again",
            kTriesForRecords, entry.text);
      }
      if (!std::exchange(has_lost_records_, true))
        job_.note("the kernel dropped records of a run's profile; any such run is taken again");
    } else if (!any([](const Measurement& run) { return !run.hardware; })) {
      entry.seconds_per_cycle = measured.front().task_clock.count() /
                                static_cast<double>(measured.front().hardware->cycles);
      return measured;
    } else if (metric_ != Metric::kCycles || entry.weight == 0) {
      return measured;
    } else if (++uncounted_tries == kTriesForCounters) {
      give_up_cycles();
      return measured;
    }
  }
}

Measurement WorkloadRunner::learn(Entry& entry) {
  entry.whole.time_limit = std::max(job_.time_left(), Seconds(1));
  entry.pin = false;
  Measurement measured = std::move(
      measure_whole(entry, entry.whole, /*sample=*/true, [&](const MeterOptions& options) {
        return execute(entry, options, traces_files_);
      }).front());
  const Completion& run = measured.completion;
  if (!measured.server_fault.empty() && !(run.files && run.files->lacked_rights))
    throw Error("{}", describe_failure(entry, measured));
  if (traces_files_ && (!run.files || run.files->lacked_rights)) {
    traces_files_ = false;
    job_.warn(fmt::format("a change of input will go unnoticed, since the run {}", kWhyUntraced));
    if (run.files) return learn(entry);
  }
  if (run.ending == Ending::kTimedOut) {
    throw Error("the budget ended during the first run of `{}`; shorten it or raise --budget",
                entry.text);
  }
  if (!run.succeeded()) throw Error("the run {}", describe_failure(entry, measured));
  if (run.files) job_.watched.add_run(*run.files, entry.text);
  entry.check.learn_baseline(run, job_.stop);
  entry.whole.time_limit = time_limit_after(run);
  entry.pin = !measured.parallel;
  entry.whole.cpu_time = measured.task_clock;
  if (entry.check.has_benchmark_counters()) learn_unsteady_counters(entry);
  return measured;
}

// Google Benchmark's output does not say which counters are rates.
void WorkloadRunner::learn_unsteady_counters(Entry& entry) {
  const Measurement second =
      execute(entry, options_for(entry, entry.whole, /*sample=*/false)).front();
  const std::set<std::string> names = entry.check.ignore_unsteady_counters(second.completion);
  if (names.empty()) return;
  job_.note(
      fmt::format("these counters differ from run to run, as rates do, and are not compared: {}",
                  printable(fmt::to_string(fmt::join(names, ", ")))));
}

WorkloadRun WorkloadRunner::learn() {
  // A first run may be long, so it is not repeated for the counters' sake.
  metric_ = Metric::kTaskClock;
  WorkloadRun runs;
  for (Entry& entry : timed_) runs.push_back({.measurement = learn(entry)});

  const auto all = [&](auto holds) {
    return std::ranges::all_of(runs, holds, &CommandRun::measurement);
  };
  if (std::ranges::all_of(timed_, [](const Entry& entry) { return entry.check.has_score(); })) {
    metric_ = Metric::kScore;
  } else if (!job_.spec.workload.server &&
             !all([](const Measurement& run) { return !run.parallel; })) {
    metric_ = Metric::kWall;
  } else if (!job_.first_node().facts().perf.allows_events) {
    metric_ = Metric::kCpuTime;
  } else if (all([](const Measurement& run) { return run.hardware.has_value(); })) {
    metric_ = Metric::kCycles;
  }
  add_costs(runs);
  for (std::size_t i = 0; i < runs.size(); ++i) timed_[i].whole.first_cost = runs[i].cost;
  return runs;
}

void WorkloadRunner::explain_metric() const {
  const PerfAccess& perf = job_.first_node().facts().perf;
  if (!perf.allows_events) {
    job_.note(fmt::format("runs are measured by {} and profiled with ptrace, since {}",
                          metric_name(metric_), perf.obstacle));
  } else if (metric_ == Metric::kTaskClock) {
    job_.note(fmt::format("runs are measured by CPU time (task-clock), since {}",
                          perf.counts_cycles ? kWhyCountersStop : perf.obstacle));
  }
}

void WorkloadRunner::give_up_cycles() {
  metric_ = Metric::kTaskClock;
  // So that a build costs as many first runs as it did before.
  for (Entry& entry : timed_) {
    entry.whole.first_cost *= entry.seconds_per_cycle;
    if (entry.short_form) entry.short_form->first_cost *= entry.seconds_per_cycle;
  }
  job_.warn(fmt::format("from here on runs are measured by task-clock and not by cycles, since {}",
                        kWhyCountersStop));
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
    throw UnreliableBaseline("the untuned build does not run reliably: {}", failure.detail);
  }
  throw UnreliableBaseline(
      "the untuned build disagrees with itself: {}\n"
      "Leave out such text with --mask REGEX, allow numbers to differ with --tolerance, name a "
      "printed rate with --maximize or --minimize, or judge the results with --check CMD.",
      failure.detail);
}

std::optional<Failure> WorkloadRunner::judge(const Entry& entry,
                                             const Measurement& measured) const {
  const Completion& run = measured.completion;
  // A change of input is no fault of the build that ran on it.
  if (!run.succeeded()) {
    job_.watched.require_unchanged();
    return Failure{.outcome = run.ending == Ending::kTimedOut ? "hung" : "crashed",
                   .detail = describe_failure(entry, measured),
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
  if (metric_ == Metric::kCycles) return static_cast<double>(measured.hardware.value().cycles);
  return measured.task_clock.count();
}

void WorkloadRunner::add_costs(WorkloadRun& run) const {
  for (std::size_t i = 0; i < run.size(); ++i) run[i].cost = cost_of(timed_[i], run[i].measurement);
}

std::variant<WorkloadRun, Failure> WorkloadRunner::run(bool sample) {
  WorkloadRun runs;
  for (Entry& entry : timed_) {
    std::vector<Measurement> measured =
        measure_whole(entry, entry.whole, sample,
                      [&](const MeterOptions& options) { return execute(entry, options); });
    if (auto failure = judge(entry, measured.front())) return *failure;
    runs.push_back({.measurement = std::move(measured.front())});
  }
  add_costs(runs);
  return runs;
}

std::vector<Measurement> WorkloadRunner::measure_in(const std::vector<RunSlot>& places,
                                                    const Entry& entry, MeterOptions options,
                                                    bool at_once) const {
  options.pin |= at_once;
  std::map<Node*, std::vector<std::size_t>> by_node;
  for (std::size_t i = 0; i < places.size(); ++i) by_node[places[i].node].push_back(i);
  std::vector<Measurement> all(places.size());
  const auto work = [&](Node* node, const std::vector<std::size_t>& own) {
    std::vector<Command> commands;
    for (const std::size_t index : own) {
      Command& command = commands.emplace_back(
          command_for(entry, entry.isolated_form(), places[index].surroundings));
      const auto sharing = std::ranges::count_if(own, [&](std::size_t other) {
        return places[other].surroundings.cpus == command.surroundings.cpus;
      });
      if (at_once) {
        command.time_limit = kRunSlack + (sharing * (command.time_limit - kRunSlack));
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

std::variant<std::vector<WorkloadRun>, std::string> WorkloadRunner::run_isolated(
    const std::vector<RunSlot>& places, bool at_once) {
  std::vector<WorkloadRun> runs(places.size());
  for (Entry& entry : timed_) {
    job_.checkpoint();
    std::vector<Measurement> measured;
    try {
      measured = measure_whole(
          entry, entry.isolated_form(), /*sample=*/true,
          [&](const MeterOptions& options) { return measure_in(places, entry, options, at_once); });
    } catch (const Error& refusal) {
      return fmt::format("{}; see `truecost doctor`", refusal.what());
    }
    if (job_.stop.stop_requested()) throw Cancelled();
    for (std::size_t i = 0; i < measured.size(); ++i) {
      const Completion& run = measured[i].completion;
      if (entry.short_form ? !run.succeeded() : judge(entry, measured[i]).has_value())
        return "the run fails or prints something else where it can write no file and open no "
               "socket";
      runs[i].push_back({.measurement = std::move(measured[i])});
    }
  }
  for (WorkloadRun& run : runs) add_costs(run);
  return runs;
}

Measurement WorkloadRunner::try_isolated(std::size_t index, const std::string& prelude,
                                         const RunSlot& place, Seconds time_limit) {
  job_.checkpoint();
  Entry& entry = timed_[index];
  const Form form{.prelude = prelude, .time_limit = time_limit};
  std::vector<Measurement> measured =
      measure_whole(entry, form, /*sample=*/true, [&](const MeterOptions& options) {
        return place.node->measure({command_for(entry, form, place.surroundings)}, options,
                                   job_.stop);
      });
  if (job_.stop.stop_requested()) throw Cancelled();
  return std::move(measured.front());
}

void WorkloadRunner::shorten(std::size_t index, std::string prelude, const Measurement& first) {
  timed_[index].short_form = Form{.prelude = std::move(prelude),
                                  .time_limit = time_limit_after(first.completion),
                                  .cpu_time = first.task_clock,
                                  .first_cost = cost_of(timed_[index], first)};
}

bool WorkloadRunner::is_shortened() const {
  return std::ranges::any_of(timed_,
                             [](const Entry& entry) { return entry.short_form.has_value(); });
}

std::optional<Failure> WorkloadRunner::run_checks() {
  for (const Entry& entry : checked_) {
    const std::vector<Measurement> measured =
        execute(entry, options_for(entry, entry.whole, /*sample=*/false));
    if (auto failure = judge(entry, measured.front())) return failure;
  }
  return std::nullopt;
}

Completion WorkloadRunner::run_plainly(std::size_t index, Seconds time_limit) {
  job_.checkpoint();
  const Entry& entry = timed_[index];
  entry.check.prepare();
  const Command command = command_for(entry, {.time_limit = time_limit}, job_.node_surroundings());
  Completion done =
      job_.spec.workload.server
          ? job_.first_node()
                .measure({command}, options_for(entry, {}, /*sample=*/false), job_.stop)
                .front()
                .completion
          : job_.first_node().run(command, job_.stop);
  if (job_.stop.stop_requested()) throw Cancelled();
  return done;
}

std::vector<double> WorkloadRunner::weights() const {
  double sum = 0;
  for (const Entry& entry : timed_) sum += entry.weight;
  std::vector<double> shares;
  shares.reserve(timed_.size());
  for (const Entry& entry : timed_) shares.push_back(entry.weight / sum);
  return shares;
}

bool WorkloadRunner::chooses_cpus() const {
  return std::ranges::any_of(timed_, &Entry::chooses_cpus);
}

bool WorkloadRunner::checks_only_exit_status() const {
  const auto blind = [](const Entry& entry) { return entry.check.checks_only_exit_status(); };
  return std::ranges::all_of(timed_, blind) && std::ranges::all_of(checked_, blind);
}

}  // namespace truecost
