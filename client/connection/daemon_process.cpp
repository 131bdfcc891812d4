#include "client/connection/daemon_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "support/error.h"
#include "support/private_home.h"

namespace truecost {
namespace {

/// Ours, but with TRUECOST_HOME made absolute, since the daemon runs in another folder.
std::vector<std::string> daemon_environment(const Locations& locations) {
  constexpr std::string_view kHome = "TRUECOST_HOME=";
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string& added = environment.emplace_back(*entry);
    if (added.starts_with(kHome) && added != kHome) {
      added.replace(kHome.size(), std::string::npos, locations.state.string());
    }
  }
  return environment;
}

}  // namespace

DaemonProcess::DaemonProcess(const Locations& locations) : log_(locations.log()) {
  create_private_home(locations);
  std::string program = program_folder() / "truecostd";
  const std::array<char*, 2> arguments = {program.data(), nullptr};
  std::vector<std::string> environment = daemon_environment(locations);
  std::vector<char*> entries;
  entries.reserve(environment.size() + 1);
  for (std::string& entry : environment) entries.push_back(entry.data());
  entries.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_.c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  // Whoever reads a build's output or make's jobserver waits for the last writer to close it.
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&files, "/");

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error =
      posix_spawn(&pid_, program.c_str(), &files, &attributes, arguments.data(), entries.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw Error("cannot start {} with its log in {}: {}", program, log_.string(),
                std::generic_category().message(error));
  }
}

bool DaemonProcess::gave_way() const {
  int status = 0;
  if (::waitpid(pid_, &status, WNOHANG) == 0) return false;
  if (status != 0) throw Error("truecostd failed to start; see {}", log_.string());
  return true;
}

}  // namespace truecost
