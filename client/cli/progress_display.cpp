#include "client/cli/progress_display.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/report/quantities.h"
#include "support/printable.h"

namespace truecost {
namespace {

constexpr std::size_t kBarWidth = 10;
/// Without a terminal there is a line for each phase, and one for each tenth of the budget.
constexpr double kLinesPerJob = 10;
constexpr double kLeastSecondsBetweenLines = 10;

std::string describe(const Progress& progress, double elapsed) {
  std::string text = fmt::format("{}: {} left", progress.phase,
                                 format_duration(progress.budget_seconds - elapsed));
  if (progress.trials > 0) text += ", " + format_count(progress.trials, "trial");
  if (progress.best_speedup > 1) {
    text += fmt::format(", best so far {:.2f}x", progress.best_speedup);
  } else if (progress.trials > 0) {
    text += ", no gain yet";
  }
  if (!progress.trying.empty()) text += "; trying " + printable(progress.trying);
  return text;
}

}  // namespace

ProgressDisplay::~ProgressDisplay() { erase_bar(); }

void ProgressDisplay::show(const JobEvent& event) {
  if (event.note) say(*event.note);
  if (event.warning) say("warning: " + *event.warning);
  if (!event.progress) return;
  const std::scoped_lock lock(mutex_);
  progress_ = event.progress;
  received_ = Clock::now();
  draw();
}

void ProgressDisplay::say(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  out_ << printable(line) + '\n';
  draw();
}

void ProgressDisplay::tick() {
  const std::scoped_lock lock(mutex_);
  draw();
}

void ProgressDisplay::erase_bar() {
  if (std::exchange(bar_is_drawn_, false)) out_ << "\r\033[K";
}

void ProgressDisplay::draw() {
  if (!progress_) return;
  const double budget = progress_->budget_seconds;
  const double elapsed =
      progress_->elapsed_seconds + std::chrono::duration<double>(Clock::now() - received_).count();
  std::string line = describe(*progress_, elapsed);

  if (const unsigned columns = columns_(); columns > 0) {
    const double done = budget > 0 ? std::clamp(elapsed / budget, 0.0, 1.0) : 0;
    const std::string bar(static_cast<std::size_t>(done * kBarWidth), '#');
    const std::string with_bar = fmt::format("[{:.<{}}] {}", bar, kBarWidth, line);
    // A line that wraps cannot be drawn over.
    const bool has_room_for_bar = columns > 7 * kBarWidth || with_bar.size() < columns;
    out_ << '\r' + (has_room_for_bar ? with_bar : line).substr(0, columns - 1) + "\033[K";
    bar_is_drawn_ = true;
  } else if (progress_->phase != logged_phase_ ||
             elapsed - logged_seconds_ >=
                 std::max(budget / kLinesPerJob, kLeastSecondsBetweenLines)) {
    out_ << line + '\n';
    logged_phase_ = progress_->phase;
    logged_seconds_ = elapsed;
  }
}

}  // namespace truecost
