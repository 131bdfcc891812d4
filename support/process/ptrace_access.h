// What it takes to follow a command with ptrace.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace truecost {

/// A command that is ptraced can load no library unless its parent has been seized.
enum class Ptraced : std::uint8_t { kNo, kYes };

/// From now on, this process and all that it starts stop for their tracer before they map a file as
/// code. It does not allocate, so it may follow a fork. False, with errno set, on failure.
[[nodiscard]] bool stop_at_code_mappings();

/// Makes the calling thread the tracer of one of our children. Throws Error with the remedy.
void seize(pid_t child, std::uintptr_t options);

}  // namespace truecost
