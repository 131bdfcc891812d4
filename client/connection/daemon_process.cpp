#include "client/connection/daemon_process.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <string_view>

#include "support/descriptor.h"
#include "support/private_home.h"
#include "support/spawn.h"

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
  const std::string program = program_folder() / "truecostd";
  const auto failure = [&](int error) {
    return Error("cannot start {} with its log in {}: {}", program, log_.string(),
                 describe_errno(error));
  };
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC), "opening /dev/null");
  const Descriptor log(
      ::open(log_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!log) throw failure(errno);
  const Spawned daemon = spawn(
      c_strings({program}).data(),
      {.environment = c_strings(daemon_environment(locations)).data(),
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
