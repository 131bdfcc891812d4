// Sets options of LLVM's code generator for one function at a time.
#pragma once

#include <llvm/IR/Function.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// It is kept as an attribute, so it is a part of the function's code_hash, and of its patch.
void set_codegen_option(Function& function, StringRef option, int value);

}  // namespace truecost::passes
