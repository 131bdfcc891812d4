// A process that stands between us and one command. It times the command, adopts its orphans, and
// ends them all when the command exits, when we ask, or when we die. A process group alone would
// miss what ninja and timeout start, since they make groups of their own.
#pragma once

#include <sys/types.h>

#include <array>

#include "support/descriptor.h"
#include "support/process/process.h"
#include "support/process/ptrace_access.h"

namespace truecost {

class Supervisor {
 public:
  struct Report {
    /// As waitpid gives it.
    int status = 0;
    Seconds wall{};
    Seconds cpu_time{};
    std::uint64_t peak_bytes = 0;
    /// It was still running at interrupt().
    bool interrupted = false;
  };

  /// Holds the command until release(). `streams` become its standard input, output and error.
  Supervisor(const Command& command, const std::array<int, 3>& streams,
             Ptraced ptraced = Ptraced::kNo);
  /// Ends what is still running, and waits for that.
  ~Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  /// Supervisors that start from now on hold this open until their commands are gone, also after
  /// our death. -1 for none.
  static void hold_open(int descriptor);

  /// Lets this process watch hundreds of commands at once. They keep the limit that it had.
  static void raise_descriptor_limit();

  /// The command will be this process's child.
  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Readable once the command and all that it started are gone.
  [[nodiscard]] int descriptor() const { return line_.get(); }

  /// Readable while the command waits in a call that names a file; -1 unless it is traced.
  [[nodiscard]] int file_calls() const { return file_calls_.get(); }

  void release() const;
  /// Safe to call from any thread.
  void interrupt() const;
  /// Blocks. Throws Error when the command could not be started.
  [[nodiscard]] Report report() const;

 private:
  std::filesystem::path directory_;
  Descriptor line_;
  Descriptor file_calls_;
  pid_t pid_ = 0;
};

}  // namespace truecost
