#include "daemon/perf/meter.h"

#include <algorithm>
#include <deque>
#include <future>

#include "daemon/perf/recorder.h"
#include "support/cpus.h"
#include "support/process/held_command.h"

namespace truecost {
namespace {

using std::chrono::nanoseconds;

/// About 12 kHz down to 1 kHz. Neither divides a timer's tick, so samples do not fall in step.
constexpr nanoseconds kShortestPeriod{83'003};
constexpr nanoseconds kLongestPeriod{997'001};
/// Enough to tell the time of each of a few hundred functions to some percent.
constexpr int kSamplesWanted = 60'000;

nanoseconds sample_period(const MeterOptions& options) {
  if (!options.sample) return {};
  const auto period = duration_cast<nanoseconds>(options.expected_time / kSamplesWanted);
  return std::clamp(period, kShortestPeriod, kLongestPeriod);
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
  Meter(const Command& command, const MeterOptions& options)
      : cpu_(cpu_for(command)),
        period_(sample_period(options)),
        held_(options.pin ? pinned(command, cpu_) : command),
        counters_(held_.parent(), cpu_),
        recorder_(held_.parent(), period_) {}

  Measurement run(const std::stop_token& stop) {
    Measurement result;
    result.completion = held_.run(stop, {recorder_.descriptors(), [&] { recorder_.drain(); }});
    result.hardware = counters_.hardware();
    result.task_clock = counters_.task_clock();
    AddressSpaces& spaces = recorder_.finish();
    result.parallel =
        spaces.saw_thread() || kept_several_cpus_busy(result.task_clock, result.completion.wall);
    result.files = spaces.take_files();
    result.total_samples = spaces.total_samples();
    result.sample_period = period_;
    return result;
  }

 private:
  unsigned cpu_;
  nanoseconds period_;
  HeldCommand held_;
  Counters counters_;
  Recorder recorder_;
};

}  // namespace

Measurement measure(const Command& command, MeterOptions options, const std::stop_token& stop) {
  return Meter(command, options).run(stop);
}

std::vector<Measurement> measure_together(const std::vector<Command>& commands,
                                          MeterOptions options, const std::stop_token& stop) {
  options.pin = true;
  std::deque<Meter> meters;
  for (const Command& command : commands) meters.emplace_back(command, options);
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
