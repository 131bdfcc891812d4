// Runs shell commands so that nothing that they start outlives them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "support/process/file_uses.h"
#include "support/process/isolation.h"
#include "support/seconds.h"

namespace truecost {

/// So much of each output stream is kept. The rest is replaced by a line with its size and hash, so
/// that two outputs still compare as they should.
inline constexpr std::size_t kMaxOutputBytes = std::size_t{128} << 20;

/// What a command would inherit from the user's shell.
struct Surroundings {
  std::filesystem::path directory;
  /// NAME=value.
  std::vector<std::string> environment;
  /// Empty: ours.
  std::vector<unsigned> cpus;
  mode_t umask = 022;
  std::optional<std::uint64_t> stack_limit;
  std::optional<Isolation> isolation;
};

void set_variable(Surroundings& surroundings, const std::string& name, const std::string& value);

struct Command {
  /// For /bin/sh -c.
  std::string text;
  Surroundings surroundings;
  /// Zero: none.
  Seconds time_limit{};
  std::string standard_input;
  std::size_t kept_output = kMaxOutputBytes;
  /// It slows each call that names a file.
  bool trace_files = false;
};

enum class Ending : std::uint8_t { kExited, kSignalled, kTimedOut, kCancelled };

struct Completion {
  Ending ending = Ending::kExited;
  /// The exit status, or the signal's number.
  int code = 0;
  std::string standard_output;
  std::string standard_error;
  Seconds wall{};
  /// User and system time of the processes that were waited for.
  Seconds cpu_time{};
  /// Of its largest process.
  std::uint64_t peak_bytes = 0;
  /// If they were traced, which the system may not allow.
  std::optional<FileUses> files;

  [[nodiscard]] bool succeeded() const { return ending == Ending::kExited && code == 0; }
  /// A signal ended the shell or, going by the shell's exit status, its last command.
  [[nodiscard]] bool crashed() const;
  /// Such as "exited with status 2" or "was killed by SIGSEGV".
  [[nodiscard]] std::string describe_ending() const;
};

/// Quoted, so that the shell takes it as one word.
std::string shell_word(const std::string& word);

/// Safe to call from several threads at once. Throws Error when the command cannot be started.
Completion run_command(const Command& command, const std::stop_token& stop);

}  // namespace truecost
