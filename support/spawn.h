// The one way in which a program is started.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace truecost {

/// A shell's exit status for a program that it cannot execute.
inline constexpr int kCannotExecute = 126;

enum class Leads : std::uint8_t { kNothing, kGroup, kSession };

/// By default the child inherits everything.
struct SpawnOptions {
  const char* const* environment = environ;
  const char* directory = nullptr;
  /// Its standard input, output and error; -1 for ours.
  std::array<int, 3> streams = {-1, -1, -1};
  bool close_other_descriptors = false;
  /// None is blocked or ignored.
  bool reset_signals = false;
  Leads leads = Leads::kNothing;
  /// It gets SIGTERM when the calling thread ends.
  bool ends_with_caller = false;
  /// For each of its processes. A lower limit of ours stays.
  rlim_t cpu_seconds = RLIM_INFINITY;
};

struct Spawned {
  /// -1 if there is no child. One that could not execute the program exits with kCannotExecute.
  pid_t pid = -1;
  /// Why the program did not start, as an errno; 0 if it did.
  int error = 0;
};

/// Searches PATH as a shell does. It neither allocates nor throws, so it may follow a fork.
Spawned spawn(const char* const* arguments, const SpawnOptions& options);

/// Points into `words`, and ends with a null pointer.
std::vector<const char*> c_strings(const std::vector<std::string>& words);

}  // namespace truecost
