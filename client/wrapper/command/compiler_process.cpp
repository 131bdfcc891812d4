#include "client/wrapper/command/compiler_process.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "support/spawn.h"

namespace truecost::wrapper {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

int memory_file() { return checked(::memfd_create("truecost-cc", MFD_CLOEXEC), "memfd_create"); }

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 1 << 16> block;
  // A terminal's end shows as an error.
  for (ssize_t size = 0; (size = ::read(descriptor, block.data(), block.size())) > 0;) {
    text.append(block.data(), size);
  }
  return text;
}

/// The ends to read and to write. It is a terminal if our standard error is one, so that the
/// compiler makes the same choice of colours and line length.
std::array<int, 2> diagnostics_channel() {
  std::array<int, 2> ends{};
  termios settings{};
  winsize size{};
  if (::tcgetattr(STDERR_FILENO, &settings) == 0) {
    ::cfmakeraw(&settings);
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    checked(::openpty(&ends[0], &ends[1], nullptr, &settings, &size), "openpty");
  } else {
    checked(::pipe(ends.data()), "pipe");
  }
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

pid_t start(const Arguments& command, SpawnOptions options) {
  // Where it was inherited as ignored, there would be no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  options.ends_with_caller = true;
  const auto [child, error] = spawn(c_strings(command).data(), options);
  if (child < 0) throw std::system_error(error, std::generic_category(), "fork");
  const int errors = options.streams[2] < 0 ? STDERR_FILENO : options.streams[2];
  if (error != 0) ::dprintf(errors, "%s: %s\n", command[0].c_str(), std::strerror(error));
  return child;
}

WaitStatus wait_for(pid_t child) {
  int status = 0;
  checked(::waitpid(child, &status, 0), "waitpid");
  return WaitStatus(status);
}

}  // namespace

bool WaitStatus::interrupted() const {
  constexpr std::array kRequests = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  return WIFSIGNALED(status_) && std::ranges::count(kRequests, WTERMSIG(status_)) > 0;
}

void WaitStatus::end_likewise() const {
  std::fflush(nullptr);
  if (WIFSIGNALED(status_)) {
    ::prctl(PR_SET_DUMPABLE, 0);  // our core file would replace the compiler's
    std::signal(WTERMSIG(status_), SIG_DFL);
    std::raise(WTERMSIG(status_));
    ::_exit(128 + WTERMSIG(status_));
  }
  // Not exit, which would wait for gRPC's threads.
  ::_exit(WEXITSTATUS(status_));
}

void become(const Arguments& command) {
  ::execvp(command[0].c_str(), const_cast<char* const*>(c_strings(command).data()));
  std::perror(command[0].c_str());
  ::_exit(kCannotExecute);
}

WaitStatus run(const Arguments& command) { return wait_for(start(command, {})); }

CapturedRun run_captured(const Arguments& command, std::chrono::seconds cpu_limit) {
  const int output = memory_file();
  const std::array<int, 2> diagnostics = diagnostics_channel();
  SpawnOptions options{.streams = {-1, output, diagnostics[1]}};
  if (cpu_limit != std::chrono::seconds::max()) options.cpu_seconds = cpu_limit.count();
  const pid_t child = start(command, options);
  ::close(diagnostics[1]);
  std::string errors = read_to_end(diagnostics[0]);
  ::close(diagnostics[0]);
  CapturedRun done{.status = wait_for(child), .standard_error = std::move(errors)};
  ::lseek(output, 0, SEEK_SET);
  done.standard_output = read_to_end(output);
  ::close(output);
  return done;
}

void keep_standard_input() {
  const int copy = memory_file();
  const std::string text = read_to_end(STDIN_FILENO);
  checked(static_cast<int>(::pwrite(copy, text.data(), text.size(), 0)), "pwrite");
  ::dup2(copy, STDIN_FILENO);
  ::close(copy);
}

void rewind_standard_input() { ::lseek(STDIN_FILENO, 0, SEEK_SET); }

}  // namespace truecost::wrapper
