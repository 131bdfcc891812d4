#include "daemon/context/job_context.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "daemon/store/quoted_output.h"
#include "support/error.h"
#include "support/printable.h"

namespace truecost {

Surroundings JobContext::node_surroundings() const {
  Surroundings around = spec.caller;
  if (spec.slurm) around.cpus.clear();
  return around;
}

void JobContext::require_free_space() const {
  constexpr std::uintmax_t kLeastBytes = 2 << 20;
  for (const std::filesystem::path& folder : {locations.state, scratch, spec.caller.directory}) {
    std::error_code missing;
    if (std::filesystem::space(folder, missing).available >= kLeastBytes) continue;
    throw Error("the disk that holds {} is full; make room, and run `truecost resume {}`",
                folder.string(), id);
  }
}

void JobContext::note(const std::string& text) const {
  spdlog::info("job {}: {}", id, without_quoted_output(secrets.hide(text)));
  emit({.note = secrets.hide(text)});
}

void JobContext::warn(const std::string& text) const {
  spdlog::warn("job {}: {}", id, without_quoted_output(secrets.hide(text)));
  emit({.warning = secrets.hide(text)});
}

void JobContext::begin_phase(const std::string& phase) {
  progress.phase = phase;
  progress.trying.clear();
  progress.elapsed_seconds = {};
  checkpoint();
}

void JobContext::checkpoint() {
  if (stop.stop_requested()) throw Cancelled();
  watched.glance();
  constexpr double kLeastStep = 0.25;
  const double now = elapsed().count();
  if (progress.elapsed_seconds > 0 && now < progress.elapsed_seconds + kLeastStep) return;
  progress.elapsed_seconds = now;
  progress.budget_seconds = spec.budget_seconds;
  emit({.progress = progress});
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

}  // namespace truecost
