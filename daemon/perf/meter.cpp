#include "daemon/perf/meter.h"

#include <algorithm>
#include <deque>
#include <future>

#include "daemon/perf/proc_files.h"
#include "daemon/perf/ptrace_recorder.h"
#include "daemon/perf/recorder.h"
#include "daemon/perf/server_run.h"
#include "support/cpus.h"
#include "support/process/held_command.h"

namespace truecost {
namespace {

using std::chrono::nanoseconds;

/// About 12 kHz down to 1 kHz. Neither divides a timer's tick, so samples do not fall in step.
constexpr nanoseconds kShortestPeriod{83'003};
constexpr nanoseconds kLongestPeriod{997'001};
/// Ptrace stops the program for each sample.
constexpr nanoseconds kShortestPtracePeriod{251'003};
/// Enough to tell the time of each of a few hundred functions to some percent.
constexpr int kSamplesWanted = 60'000;
/// Any user may lock 516 KiB for each CPU, which holds seven small rings or one large.
constexpr std::size_t kSmallRing = std::size_t{64} << 10;
constexpr std::size_t kLargeRing = std::size_t{256} << 10;
constexpr double kLeastShareSeen = 0.995;

/// `sharing` is how many runs take turns on one CPU.
nanoseconds sample_period(const MeterOptions& options, std::ptrdiff_t sharing) {
  if (!options.sample) return {};
  const auto wanted = duration_cast<nanoseconds>(options.expected_time / kSamplesWanted);
  // Ptrace's ticks go by the wall clock, and find a run that shares its CPU in a new place less
  // often.
  const nanoseconds shortest =
      options.by_ptrace ? kShortestPtracePeriod * ((sharing + 1) / 2) : kShortestPeriod;
  return std::max(std::min(wanted, kLongestPeriod), shortest) * (1U << options.lossy_tries);
}

/// A shell and its child overlap for a moment at each fork and exit, and so does a filter that the
/// output is piped to. That is no reason to judge a run by wall time.
bool kept_several_cpus_busy(Seconds task_clock, Seconds wall) {
  return task_clock > 1.2 * wall + std::chrono::milliseconds(2);
}

unsigned cpu_for(const Command& command) {
  const std::vector<unsigned>& cpus = command.surroundings.cpus;
  return preferred_cpu(cpus.empty() ? allowed_cpus() : cpus);
}

Command pinned(Command command, unsigned cpu) {
  command.surroundings.cpus = {cpu};
  return command;
}

/// A command with its events attached, ready to start.
class Meter {
 public:
  Meter(const Command& command, const MeterOptions& options, std::ptrdiff_t sharing,
        std::size_t ring_bytes)
      : cpu_(cpu_for(command)),
        period_(sample_period(options, sharing)),
        watches_one_cpu_(options.pin && !options.watch_every_cpu),
        held_(options.pin ? pinned(command, cpu_) : command,
              options.by_ptrace ? Ptraced::kYes : Ptraced::kNo) {
    if (options.by_ptrace) return;
    counters_.emplace(held_.parent());
    recorder_.emplace(held_.parent(), period_, watches_one_cpu_ ? std::vector{cpu_} : online_cpus(),
                      ring_bytes, window_);
  }

  Measurement run(const std::stop_token& stop) {
    return counters_ ? run_with_events(stop) : run_with_ptrace(stop);
  }

  /// The command is that server's. Only what it does during the load counts.
  Measurement run_server(const Command& load, const ServerCommands& server,
                         const std::stop_token& stop) {
    window_.shut_until_opened();
    Measurement whole;
    Counts before;
    Counts after;
    const auto serve = [&](const std::stop_token& end) { return (whole = run(end)).completion; };
    const auto begin = [&] {
      before = counts();
      window_.open();
    };
    const auto end = [&] {
      window_.close();
      after = counts();
    };
    Measurement ended = run_under_load(load, server, {serve, begin, end}, stop);
    whole.completion = std::move(ended.completion);
    whole.server_fault = std::move(ended.server_fault);
    // A run must cost something, so that its logarithm exists.
    whole.task_clock = whole.completion.cpu_time =
        std::max(after.time - before.time, Seconds(1e-6));
    whole.hardware.reset();
    if (before.hardware && after.hardware && after.hardware->cycles > before.hardware->cycles) {
      whole.hardware = {after.hardware->cycles - before.hardware->cycles,
                        after.hardware->instructions - before.hardware->instructions};
    }
    // Its workers may be processes.
    whole.parallel = true;
    return whole;
  }

 private:
  struct Counts {
    Seconds time{};
    std::optional<HardwareCounts> hardware;
  };

  /// So far.
  [[nodiscard]] Counts counts() const {
    if (counters_) return {counters_->task_clock(), counters_->hardware()};
    return {cpu_time_below(held_.parent())};
  }

  Measurement run_with_events(const std::stop_token& stop) {
    Measurement result;
    result.completion = held_.run(stop, {recorder_->descriptors(), [&] { recorder_->drain(); }});
    result.hardware = counters_->hardware();
    result.task_clock = counters_->task_clock();
    add_profile(recorder_->finish(), result);
    result.lost_records = recorder_->lost_records();
    result.left_its_cpu =
        watches_one_cpu_ && recorder_->time_seen() < kLeastShareSeen * result.task_clock;
    return result;
  }

  Measurement run_with_ptrace(const std::stop_token& stop) {
    PtraceRecorder recorder(held_.parent(), period_, window_);
    Measurement result;
    result.completion = held_.run(stop);
    result.task_clock = result.completion.cpu_time;
    add_profile(recorder.finish(), result);
    return result;
  }

  void add_profile(AddressSpaces& spaces, Measurement& result) const {
    result.parallel =
        spaces.saw_thread() || kept_several_cpus_busy(result.task_clock, result.completion.wall);
    result.files = spaces.take_files();
    result.total_samples = spaces.total_samples();
    result.sample_period = period_;
  }

  unsigned cpu_;
  nanoseconds period_;
  bool watches_one_cpu_;
  SampleWindow window_;
  HeldCommand held_;
  /// Neither, with ptrace.
  std::optional<Counters> counters_;
  std::optional<Recorder> recorder_;
};

}  // namespace

Measurement measure(const Command& command, MeterOptions options, const std::stop_token& stop) {
  const std::size_t ring = options.lossy_tries > 0 ? kLargeRing : kSmallRing;
  if (!options.server) return Meter(command, options, 1, ring).run(stop);
  return Meter(server_command(command, *options.server), options, 1, ring)
      .run_server(command, *options.server, stop);
}

std::vector<Measurement> measure_together(const std::vector<Command>& commands,
                                          MeterOptions options, const std::stop_token& stop) {
  options.pin = true;
  std::deque<Meter> meters;
  for (const Command& command : commands) {
    const auto sharing = std::ranges::count_if(commands, [&](const Command& other) {
      return other.surroundings.cpus == command.surroundings.cpus;
    });
    meters.emplace_back(command, options, sharing, kSmallRing);
  }
  std::vector<std::future<Measurement>> running;
  running.reserve(meters.size());
  for (Meter& meter : meters) {
    running.push_back(std::async(std::launch::async, [&meter, &stop] { return meter.run(stop); }));
  }
  std::vector<Measurement> all;
  all.reserve(running.size());
  for (std::future<Measurement>& one : running) all.push_back(one.get());
  return all;
}

}  // namespace truecost
