// Runs a compiler in our own process group, so that Ctrl-C, Ctrl-Z and a build tool's kill reach it
// just as they would without us. It is ended if we die first.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace truecost::wrapper {

/// A program's path, then its arguments.
using Arguments = std::vector<std::string>;

/// How a process ended.
class WaitStatus {
 public:
  explicit WaitStatus(int status) : status_(status) {}

  [[nodiscard]] bool succeeded() const { return status_ == 0; }
  /// Somebody asked it to stop, so it has not failed.
  [[nodiscard]] bool interrupted() const;
  /// Ends this process with the same exit status, or by the same signal.
  [[noreturn]] void end_likewise() const;

 private:
  int status_;
};

struct CapturedRun {
  WaitStatus status;
  std::string standard_output;
  std::string standard_error;
};

[[noreturn]] void become(const Arguments& command);

WaitStatus run(const Arguments& command);

/// Each process that it starts is killed once it has used `cpu_limit`. Unlike a limit on wall time,
/// that finds the one process that spins, and is the same on a busy machine.
CapturedRun run_captured(const Arguments& command, std::chrono::seconds cpu_limit);

/// Replaces standard input with a copy in memory, which each run reads from its start.
void keep_standard_input();
void rewind_standard_input();

}  // namespace truecost::wrapper
