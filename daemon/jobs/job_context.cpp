#include "daemon/jobs/job_context.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "daemon/check/printable.h"

namespace truecost {

Surroundings JobContext::surroundings() const {
  const v1::Caller& caller = spec.caller();
  Surroundings around{.directory = caller.directory(),
                      .environment = {caller.environment().begin(), caller.environment().end()},
                      .cpus = {caller.cpus().begin(), caller.cpus().end()},
                      .umask = caller.umask()};
  if (caller.stack_limit() != 0) around.stack_limit = caller.stack_limit();
  return around;
}

void JobContext::note(const std::string& text) const {
  spdlog::info("job {}: {}", id, text);
  v1::JobEvent event;
  event.set_note(text);
  emit(event);
}

void JobContext::warn(const std::string& text) const {
  spdlog::warn("job {}: {}", id, text);
  v1::JobEvent event;
  event.set_warning(text);
  emit(event);
}

void JobContext::begin_phase(const std::string& phase) {
  progress.set_phase(phase);
  progress.clear_elapsed_seconds();
  checkpoint();
}

void JobContext::checkpoint() {
  if (stop.stop_requested()) throw Cancelled();
  constexpr double kLeastStep = 0.25;
  const double now = elapsed().count();
  if (progress.elapsed_seconds() > 0 && now < progress.elapsed_seconds() + kLeastStep) return;
  progress.set_elapsed_seconds(now);
  progress.set_budget_seconds(spec.budget_seconds());
  v1::JobEvent event;
  *event.mutable_progress() = progress;
  emit(event);
}

std::string output_tail(const Completion& completion) {
  const std::string text = printable_end(
      completion.standard_error.empty() ? completion.standard_output : completion.standard_error);
  if (text.empty()) return "";
  std::string tail = ":\n  ";
  for (const char letter : text) tail += letter == '\n' ? "\n  " : std::string(1, letter);
  return tail;
}

Completion without_stack_dump(Completion build) {
  std::string& text = build.standard_error;
  text.resize(std::min(text.size(), text.find("PLEASE submit a bug report")));
  return build;
}

v1::Speedup to_speedup(const Estimate& gain, double confidence) {
  const Interval interval = gain.count == 0 ? Interval() : gain.interval(confidence);
  v1::Speedup speedup;
  speedup.set_value(std::exp(gain.mean));
  speedup.set_low(std::exp(interval.low));
  speedup.set_high(std::exp(interval.high));
  speedup.set_pairs(gain.count);
  return speedup;
}

}  // namespace truecost
