#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>

#include "daemon/nodes/agent.h"
#include "daemon/service/server.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/printable.h"
#include "support/private_home.h"
#include "support/process/supervisor.h"

namespace truecost {
namespace {

/// A socket cannot be reached from another host, so each that shares the home needs a daemon.
bool serve_as_guest(const Locations& locations, Seconds idle_limit) {
  const std::string owner = printable(read_file(locations.lock()).value_or(""));
  if (owner.empty() || owner == host_name()) return false;
  const SocketAddress lock(locations, guest_socket() + ".lock");
  if (!take_lock_for_good(lock.path())) return false;
  serve(locations, {}, idle_limit, owner);
  return true;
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
    if (truecost::take_lock_for_good(locations.lock())) {
      truecost::serve(locations, config, truecost::Seconds(idle_seconds));
      return 0;
    }
    if (!is_configured && truecost::serve_as_guest(locations, truecost::Seconds(idle_seconds)))
      return 0;
    spdlog::info("another daemon serves {}; `truecost stop` ends it", locations.state.string());
    // Clients that start one at the same moment are all served by the first.
    return is_configured ? 1 : 0;
  } catch (const std::exception& failure) {
    spdlog::critical("{}", failure.what());
    return 1;
  }
}
