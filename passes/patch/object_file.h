// Runs the compiler's code generator on a module of ours.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// The sizes of its stack frames go beside it. False, with no file left, when that fails.
bool write_object(Module& module, llvm::TargetMachine& machine, const std::string& path);

}  // namespace truecost::passes
