// The files that a compile leaves besides its log.
#pragma once

#include "passes/plan/module_plan.h"

namespace truecost::passes {

llvm::Error write_bitcode(const Module& module, StringRef path);

/// As bitcode, named after its source file.
llvm::Error write_ir(const Module& module, StringRef folder);

/// One name to a line.
llvm::Error write_recursive_functions(Module& module, StringRef path);

}  // namespace truecost::passes
