#include "passes/patch/fork_server.h"

#include <fcntl.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Signals.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

namespace truecost::passes {
namespace {

int listen_at(const std::string& folder, const char* name) {
  // A socket's path is short, and a folder's need not be.
  const int place = ::open(folder.c_str(), O_PATH | O_CLOEXEC);
  sockaddr_un address{.sun_family = AF_UNIX};
  ("/proc/self/fd/" + std::to_string(place) + '/' + name)
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const int listener = ::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const bool listens =
      ::bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      ::listen(listener, SOMAXCONN) == 0;
  ::close(place);
  return listens ? listener : -1;
}

/// They would remove the first process's output, and write a crash report.
void leave_the_compilers_handlers() {
  llvm::CrashRecoveryContext::Disable();
  llvm::sys::unregisterHandlers();
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void*, const char*, bool) { ::_exit(EXIT_FAILURE); });
}

std::string take_request(int connection) {
  std::array<char, PATH_MAX> text{};
  const ssize_t size = ::read(connection, text.data(), text.size());
  if (size <= 0) ::_exit(EXIT_FAILURE);
  // Nothing more is sent, so the next event is the close. Its signal ends a process.
  ::fcntl(connection, F_SETOWN, ::getpid());
  ::fcntl(connection, F_SETSIG, SIGKILL);
  ::fcntl(connection, F_SETFL, O_ASYNC);
  return {text.data(), static_cast<std::size_t>(size)};
}

}  // namespace

llvm::Expected<std::optional<std::string>> fork_server(const std::string& folder,
                                                       const char* socket,
                                                       llvm::function_ref<void()> prepare) {
  const int listener = listen_at(folder, socket);
  const pid_t server = listener < 0 ? -1 : ::fork();
  if (server < 0) return llvm::createFileError(folder, llvm::errnoAsErrorCode());
  if (server > 0) {
    ::close(listener);
    return std::nullopt;
  }
  leave_the_compilers_handlers();
  prepare();
  std::signal(SIGCHLD, SIG_IGN);
  for (;;) {
    const int connection = ::accept(listener, nullptr, nullptr);
    if (connection < 0 && errno != EINTR && errno != ECONNABORTED) ::_exit(EXIT_FAILURE);
    if (connection >= 0 && ::fork() == 0) return take_request(connection);
    ::close(connection);
  }
}

void work_beside(llvm::function_ref<void()> work) {
  static pid_t worker = -1;
  worker = ::fork();
  if (worker > 0) std::atexit([] { ::waitpid(worker, nullptr, 0); });
  if (worker != 0) return;
  leave_the_compilers_handlers();
  work();
  ::_exit(EXIT_SUCCESS);
}

}  // namespace truecost::passes
