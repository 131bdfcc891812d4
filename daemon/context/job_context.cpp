#include "daemon/context/job_context.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "daemon/nodes/node_messages.h"
#include "daemon/store/quoted_output.h"
#include "support/error.h"
#include "support/printable.h"

namespace truecost {

Surroundings JobContext::surroundings() const { return from_message(spec.caller()); }

Surroundings JobContext::node_surroundings() const {
  Surroundings around = surroundings();
  if (spec.has_slurm()) around.cpus.clear();
  return around;
}

void JobContext::require_free_space() const {
  constexpr std::uintmax_t kLeastBytes = 2 << 20;
  for (const std::filesystem::path& folder : {state, scratch, surroundings().directory}) {
    std::error_code missing;
    if (std::filesystem::space(folder, missing).available >= kLeastBytes) continue;
    throw Error("the disk that holds {} is full; make room, and run `truecost resume {}`",
                folder.string(), id);
  }
}

void JobContext::note(const std::string& text) const {
  v1::JobEvent event;
  event.set_note(secrets.hide(text));
  spdlog::info("job {}: {}", id, without_quoted_output(event.note()));
  emit(event);
}

void JobContext::warn(const std::string& text) const {
  v1::JobEvent event;
  event.set_warning(secrets.hide(text));
  spdlog::warn("job {}: {}", id, without_quoted_output(event.warning()));
  emit(event);
}

void JobContext::begin_phase(const std::string& phase) {
  progress.set_phase(phase);
  progress.clear_elapsed_seconds();
  checkpoint();
}

void JobContext::checkpoint() {
  if (stop.stop_requested()) throw Cancelled();
  watched.glance();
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
  return text.empty() ? "" : ":\n" + as_quote(text);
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
