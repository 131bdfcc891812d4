#include "support/process/process.h"

#include <cstring>

#include "support/process/held_command.h"

namespace truecost {
namespace {

/// A shell whose command was killed exits with this plus the signal's number.
constexpr int kShellSignalBase = 128;

}  // namespace

bool Completion::crashed() const {
  return ending == Ending::kSignalled ||
         (ending == Ending::kExited && ::sigabbrev_np(code - kShellSignalBase) != nullptr &&
          code > kShellSignalBase);
}

std::string Completion::describe_ending() const {
  if (ending == Ending::kTimedOut) {
    return fmt::format("was still running after {:.1f} s", wall.count());
  }
  if (ending == Ending::kCancelled) return "was cancelled";
  if (ending == Ending::kSignalled) {
    const char* name = ::sigabbrev_np(code);
    return name != nullptr ? fmt::format("was killed by SIG{}", name)
                           : fmt::format("was killed by signal {}", code);
  }
  if (!crashed()) return fmt::format("exited with status {}", code);
  return fmt::format("exited with status {} (SIG{})", code,
                     ::sigabbrev_np(code - kShellSignalBase));
}

void set_variable(Surroundings& surroundings, const std::string& name, const std::string& value) {
  std::erase_if(surroundings.environment,
                [&](const std::string& entry) { return entry.starts_with(name + '='); });
  surroundings.environment.push_back(name + '=' + value);
}

std::string shell_word(const std::string& word) {
  std::string text = "'";
  for (const char character : word) text += character == '\'' ? "'\\''" : std::string(1, character);
  return text + '\'';
}

Completion run_command(const Command& command, const std::stop_token& stop) {
  return HeldCommand(command).run(stop);
}

}  // namespace truecost
