#include <fcntl.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <system_error>

#include "daemon/service/server.h"

namespace truecost {
namespace {

/// False when another daemon has it. It is held until this process ends, however it ends.
bool take_lock(const Locations& locations) {
  std::filesystem::create_directories(locations.state);
  const int file =
      ::open(locations.lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) throw std::system_error(errno, std::generic_category(), locations.lock().string());
  return ::flock(file, LOCK_EX | LOCK_NB) == 0;
}

}  // namespace
}  // namespace truecost

int main(int argc, char** argv) {
  CLI::App app(
      "Runs tuning jobs and serves their plans to truecost-cc. The first command that needs it "
      "starts it.",
      "truecostd");
  app.set_version_flag("--version", TRUECOST_VERSION);
  double idle_seconds = 600;
  app.add_option("--idle-exit", idle_seconds, "Leave after so many seconds with no call and no job")
      ->check(CLI::Range(0.1, 1e9))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  spdlog::set_default_logger(spdlog::stderr_logger_mt("truecostd"));
  try {
    const auto locations = truecost::Locations::from_environment();
    if (truecost::take_lock(locations)) {
      truecost::serve(locations, truecost::Seconds(idle_seconds));
    } else {
      spdlog::info("another daemon serves {}", locations.state.string());
    }
    return 0;
  } catch (const std::exception& failure) {
    spdlog::critical("{}", failure.what());
    return 1;
  }
}
