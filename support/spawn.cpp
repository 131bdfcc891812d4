// Not posix_spawn, which can set neither a limit nor the signal for a parent's death.
#include "support/spawn.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include <cerrno>
#include <csignal>

namespace truecost {
namespace {

/// Returns only on failure. It runs on its parent's memory, so it makes nothing but system calls.
void execute_in_child(const char* const* arguments, const SpawnOptions& options, pid_t parent) {
  if (options.leads == Leads::kGroup) ::setpgid(0, 0);
  if (options.leads == Leads::kSession) ::setsid();
  if (options.ends_with_caller) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (options.ends_with_caller && ::getppid() != parent) return;
  for (int number = 0; const int stream : options.streams) {
    // dup2 leaves close-on-exec set where the two numbers are the same.
    if (stream >= 0 && (::dup2(stream, number) < 0 || ::fcntl(number, F_SETFD, 0) < 0)) return;
    ++number;
  }
  if (options.close_other_descriptors) ::closefrom(STDERR_FILENO + 1);
  if (options.directory != nullptr && ::chdir(options.directory) != 0) return;
  const rlimit cpu{.rlim_cur = options.cpu_seconds, .rlim_max = options.cpu_seconds};
  if (options.cpu_seconds != RLIM_INFINITY) ::setrlimit(RLIMIT_CPU, &cpu);
  if (options.reset_signals) {
    for (int number = 1; number < NSIG; ++number) ::signal(number, SIG_DFL);
    const sigset_t none{};
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
  }
  ::execvpe(arguments[0], const_cast<char* const*>(arguments),
            const_cast<char* const*>(options.environment));
}

}  // namespace

Spawned spawn(const char* const* arguments, const SpawnOptions& options) {
  const pid_t parent = ::getpid();
  volatile int error = 0;
  // Unlike fork, it copies no page tables, which would add to a command's measured time.
  const pid_t child = ::vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child != 0) return {.pid = child, .error = child < 0 ? errno : error};
  execute_in_child(arguments, options, parent);
  error = errno;
  ::_exit(kCannotExecute);
}

std::vector<const char*> c_strings(const std::vector<std::string>& words) {
  std::vector<const char*> pointers(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].c_str();
  return pointers;
}

}  // namespace truecost
