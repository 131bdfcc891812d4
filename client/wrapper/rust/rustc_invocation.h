// What rustc's command line asks for.
#pragma once

#include "client/wrapper/command/compiler_process.h"
#include "client/wrapper/command/invocation.h"

namespace truecost::wrapper {

/// `arguments` are those after the compiler's name. A program's one source is its root file.
Invocation parse_rustc(const Arguments& arguments);

}  // namespace truecost::wrapper
