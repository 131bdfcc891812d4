// truecost: the command line.

#include <iostream>

#include "client/cli/arguments/command_line.h"
#include "client/cli/commands.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/private_home.h"

namespace truecost {
namespace {

constexpr const char* kOverview = R"(Example:
  truecost tune --build 'truecost-cc clang-22 -O3 a.c -o a' --run ./a
From then on that build command gives the tuned program. `truecost COMMAND --help` says more.)";

/// Newer versions of CLI11 would reflow the examples, and wrap what scripts read as one line.
void keep_lines_whole(auto& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_footer_formatting(false);
    formatter.right_column_width(std::numeric_limits<std::uint16_t>::max());
  }
}

/// Throws for a command line that makes no sense.
CommandLine::Action parse(CommandLine& line, int count, const char* const* arguments) {
  line.app.set_version_flag("--version", "truecost " TRUECOST_VERSION);
  line.app.footer(kOverview);
  keep_lines_whole(*line.app.get_formatter());
  line.app.require_subcommand(0, 1);
  add_job_commands(line);
  add_report_commands(line);
  add_plan_commands(line);
  add_daemon_commands(line);
  try {
    line.app.parse(count, arguments);
  } catch (const CLI::Success& help_or_version) {
    return [status = line.app.exit(help_or_version)] { return status; };
  }
  if (!line.action) throw Error("name a command, such as `truecost tune`");
  return line.action;
}

std::string help_command(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? "truecost --help" : "truecost " + chosen[0]->get_name() + " --help";
}

int fail(const std::string& message, int status) {
  std::cerr << "truecost: " << printable(message) << '\n';
  return status;
}

}  // namespace
}  // namespace truecost

int main(int count, char** arguments) {
  using truecost::fail;
  truecost::CommandLine command_line;
  std::function<int()> action;
  try {
    action = truecost::parse(command_line, count, arguments);
  } catch (const std::exception& mistake) {
    return fail(
        fmt::format("{}\nSee `{}`.", mistake.what(), truecost::help_command(command_line.app)),
        truecost::kExitUsage);
  }
  try {
    truecost::close_home_to_others(truecost::Locations::from_environment());
    const int status = action();
    if (!std::cout.flush()) throw truecost::Error("cannot write to standard output");
    return status;
  } catch (const std::exception& failure) {
    return fail(failure.what(), truecost::kExitFailure);
  }
}
