#include <fcntl.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <system_error>

#include "daemon/nodes/agent.h"
#include "daemon/service/server.h"
#include "support/private_home.h"
#include "support/process/supervisor.h"

namespace truecost {
namespace {

/// False when another daemon has it. It is held until this process ends, however it ends.
bool take_lock(const Locations& locations) {
  const int file =
      ::open(locations.lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) throw std::system_error(errno, std::generic_category(), locations.lock().string());
  const struct flock whole{.l_type = F_WRLCK};
  return ::fcntl(file, F_OFD_SETLK, &whole) == 0;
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
  std::string config_file;
  app.add_option("--config", config_file,
                 "Where to listen on the network (default: truecostd.toml beside the database)")
      ->type_name("FILE");
  bool is_node = false;
  app.add_flag("--node", is_node, "Measure for another daemon, which starts this through Slurm");
  CLI11_PARSE(app, argc, argv);

  spdlog::set_default_logger(spdlog::stderr_logger_mt("truecostd"));
  truecost::Supervisor::raise_descriptor_limit();
  try {
    if (is_node) {
      truecost::serve_as_node();
      return 0;
    }
    const auto locations = truecost::Locations::from_environment();
    const bool is_configured = app.count("--config") > 0;
    if (!is_configured) config_file = locations.config();
    const auto config = is_configured || std::filesystem::exists(config_file)
                            ? truecost::ServerConfig::read(config_file)
                            : truecost::ServerConfig();
    // A job's commands get their caller's.
    ::umask(S_IRWXG | S_IRWXO);
    truecost::create_private_home(locations);
    if (truecost::take_lock(locations)) {
      truecost::serve(locations, config, truecost::Seconds(idle_seconds));
      return 0;
    }
    spdlog::info("another daemon serves {}; `truecost stop` ends it", locations.state.string());
    // Clients that start one at the same moment are all served by the first.
    return is_configured ? 1 : 0;
  } catch (const std::exception& failure) {
    spdlog::critical("{}", failure.what());
    return 1;
  }
}
