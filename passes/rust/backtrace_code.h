// The standard library's reader of debug information is in every Rust program, for the backtrace
// of a panic. It has been optimized already, and is most of a small program's code.
#pragma once

#include <memory>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// Moves it, with all that nothing else uses, into a module that is to be linked with this one.
std::unique_ptr<Module> take_backtrace_code(Module& module);

}  // namespace truecost::passes
