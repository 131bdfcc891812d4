// Shows a job's progress, notes and warnings.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <ostream>
#include <string>

#include "models/records/job.h"

namespace truecost {

/// Safe to use from several threads at once.
class ProgressDisplay {
 public:
  /// `columns` gives the terminal's present width, for a bar that is drawn in place; or 0 where
  /// there is no terminal, for an occasional plain line.
  ProgressDisplay(std::ostream& out, std::function<unsigned()> columns)
      : out_(out), columns_(std::move(columns)) {}
  /// Takes the bar away.
  ~ProgressDisplay();

  void show(const JobEvent& event);
  void say(const std::string& line);
  /// Counts the time down between events.
  void tick();

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();
  void draw();

  std::ostream& out_;
  std::function<unsigned()> columns_;

  /// Guards the stream and all below.
  std::mutex mutex_;
  std::optional<Progress> progress_;
  Clock::time_point received_;
  bool bar_is_drawn_ = false;
  std::string logged_phase_;
  double logged_seconds_ = 0;
};

}  // namespace truecost
