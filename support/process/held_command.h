// A command that is ready to start, so that counters can be attached first.
#pragma once

#include <functional>
#include <vector>

#include "support/process/file_tracer.h"
#include "support/process/output_pipe.h"
#include "support/process/process.h"
#include "support/process/supervisor.h"

namespace truecost {

/// Descriptors to attend to while the command runs.
struct Watch {
  std::vector<int> descriptors;
  std::function<void()> on_readable;
};

class HeldCommand {
 public:
  explicit HeldCommand(const Command& command, Ptraced ptraced = Ptraced::kNo);

  /// The command's parent, which never calls exec: a counter on it that is inherited, and enabled
  /// on exec, counts the command and nothing else.
  [[nodiscard]] pid_t parent() const { return supervisor_.pid(); }

  /// Call once.
  Completion run(const std::stop_token& stop, const Watch& watch = {});

 private:
  /// Returns when the supervisor has a report. Says whether the time limit passed.
  bool attend(const Watch& watch);

  Seconds time_limit_;
  OutputPipe output_;
  OutputPipe errors_;
  FileTracer tracer_;
  Supervisor supervisor_;
};

}  // namespace truecost
