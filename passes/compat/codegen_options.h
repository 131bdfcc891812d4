// Sets options of LLVM's code generator, and skips its passes, for one function at a time.
//
// Both are kept as attributes, so they are a part of the function's code_hash, and of its patch.
#pragma once

#include <llvm/IR/Function.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// It does not reach an option that LLVM reads once, when it makes the pipeline.
void set_codegen_option(Function& function, StringRef option, StringRef word);

/// `pass` is named as in the output of -opt-bisect-limit.
void skip_codegen_pass(Function& function, StringRef pass);

}  // namespace truecost::passes
