// A compile in an ordinary build, which must succeed whenever the bare compiler would.
#pragma once

#include "client/wrapper/command/compile.h"

namespace truecost::wrapper {

/// Compiles with the plan that the daemon serves, and ends this process as the compiler ended.
[[noreturn]] void compile_in_served_build(const CompilerCommand& command);

}  // namespace truecost::wrapper
