#include "daemon/measure/meter.h"

#include <algorithm>

#include "daemon/measure/counters.h"
#include "daemon/measure/cpus.h"
#include "daemon/measure/held_command.h"
#include "daemon/measure/recorder.h"

namespace truecost {
namespace {

using std::chrono::nanoseconds;

/// About 12 kHz down to 1 kHz. Neither divides a timer's tick, so samples do not fall in step.
constexpr nanoseconds kShortestPeriod{83'003};
constexpr nanoseconds kLongestPeriod{997'001};
/// Enough to tell a function's share to a fraction of a percent.
constexpr int kSamplesWanted = 25'000;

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

}  // namespace

bool has_hardware_counters() {
  // Some hypervisors let a counter be opened that then never counts, so a real run decides.
  static const bool counts = measure({.text = ":"}, {.pin = true}, {}).hardware.has_value();
  return counts;
}

Measurement measure(const Command& command, MeterOptions options, const std::stop_token& stop) {
  Command placed = command;
  std::vector<unsigned>& cpus = placed.surroundings.cpus;
  const unsigned cpu = preferred_cpu(cpus.empty() ? allowed_cpus() : cpus);
  if (options.pin) cpus = {cpu};

  HeldCommand held(placed);
  const Counters counters(held.parent(), cpu);
  const nanoseconds period = sample_period(options);
  Recorder recorder(held.parent(), period);

  Measurement result;
  result.completion = held.run(stop, {recorder.descriptors(), [&] { recorder.drain(); }});
  result.hardware = counters.hardware();
  result.task_clock = counters.task_clock();
  AddressSpaces& spaces = recorder.finish();
  result.parallel =
      spaces.saw_thread() || kept_several_cpus_busy(result.task_clock, result.completion.wall);
  result.files = spaces.take_files();
  result.total_samples = spaces.total_samples();
  result.sample_period = period;
  return result;
}

}  // namespace truecost
