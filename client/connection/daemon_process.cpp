#include "client/connection/daemon_process.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <array>
#include <string_view>

#include "support/descriptor.h"
#include "support/private_home.h"
#include "support/spawn.h"

namespace truecost {
namespace {

/// Ours, but with its paths made absolute, since the daemon runs in another folder.
std::vector<std::string> daemon_environment() {
  constexpr auto kPaths = std::to_array<std::string_view>(
      {"TRUECOST_HOME=", "TRUECOST_CA=", "TRUECOST_CERTIFICATE=", "TRUECOST_KEY="});
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string& added = environment.emplace_back(*entry);
    for (const std::string_view name : kPaths) {
      if (added.starts_with(name) && added != name)
        added = std::string(name) + std::filesystem::absolute(added.substr(name.size())).string();
    }
  }
  return environment;
}

}  // namespace

DaemonProcess::DaemonProcess(const Locations& locations, const std::vector<std::string>& command)
    : log_(locations.log()) {
  create_private_home(locations);
  const auto failure = [&](int error) {
    return Error("cannot start {} with its log in {}: {}", command.front(), log_.string(),
                 describe_errno(error));
  };
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC), "opening /dev/null");
  const Descriptor log(
      ::open(log_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!log) throw failure(errno);
  const Spawned daemon = spawn(
      c_strings(command).data(),
      {.environment = c_strings(daemon_environment()).data(),
       .directory = "/",
       .streams = {nothing.get(), log.get(), log.get()},
       // Whoever reads a build's output or make's jobserver waits for the last writer to close it.
       .close_other_descriptors = true,
       .reset_signals = true,
       .leads = Leads::kSession});
  if (daemon.error != 0) throw failure(daemon.error);
  pid_ = daemon.pid;
}

bool DaemonProcess::gave_way() const {
  int status = 0;
  if (::waitpid(pid_, &status, WNOHANG) == 0) return false;
  if (status != 0) throw Error("truecostd failed to start; see {}", log_.string());
  return true;
}

}  // namespace truecost
