// What the declarations of all subcommands share.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <limits>
#include <memory>
#include <string>

#include "client/cli/report/quantities.h"

namespace truecost {

/// Options arrive as text and are checked by our own parsers, whose messages say what to type.
class OptionSection {
 public:
  OptionSection(CLI::App& command, const char* title) : command_(command), title_(title) {}

  template <typename Text>
  OptionSection& value(const char* name, const char* kind, Text& into, const char* help) {
    return add(name, kind, help, [&into](const CLI::results_t& given) { into = given.front(); });
  }

  OptionSection& repeated(const char* name, const char* kind, std::vector<std::string>& into,
                          const char* help) {
    add(name, kind, help, [&into](const CLI::results_t& given) { into = given; });
    command_.get_option(name)->take_all();
    return *this;
  }

  OptionSection& flag(const char* name, bool& into, const char* help) {
    command_.add_flag(name, into, help)->group(title_);
    return *this;
  }

 private:
  OptionSection& add(const char* name, const char* kind, const char* help,
                     const std::function<void(const CLI::results_t&)>& store) {
    const CLI::callback_t accept = [store](const CLI::results_t& given) {
      store(given);
      return true;
    };
    command_.add_option(name, accept, help)->type_name(kind)->group(title_);
    return *this;
  }

  CLI::App& command_;
  const char* title_;
};

class CommandLine {
 public:
  /// Returns the exit status.
  using Action = std::function<int()>;

  /// `choose` runs once all arguments are read, and throws for those that make no sense.
  CLI::App& add(const char* name, const char* summary, const std::string& footer,
                const std::function<Action()>& choose) {
    return *app.add_subcommand(name, summary)->footer(footer)->callback([this, choose] {
      action = choose();
    });
  }

  /// Somewhere for arguments to go, that lasts as long as this does.
  template <typename Arguments>
  Arguments& keep() {
    return *static_cast<Arguments*>(kept.emplace_back(std::make_shared<Arguments>()).get());
  }

  std::vector<std::shared_ptr<void>> kept;
  CLI::App app{"Tunes LLVM's decisions for your program by measuring them.", "truecost"};
  Action action;
};

inline std::int64_t parse_job(const char* option, const std::string& text) {
  return static_cast<std::int64_t>(
      parse_count(option, text, 1, std::numeric_limits<std::int64_t>::max()));
}

void add_job_commands(CommandLine& line);
void add_report_commands(CommandLine& line);
void add_plan_commands(CommandLine& line);
void add_daemon_commands(CommandLine& line);

}  // namespace truecost
