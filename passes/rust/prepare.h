// Makes the code of all crates, as rustc has joined it, into what plans and counts are for.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace truecost::passes {

void add_rust_preparation(llvm::ModulePassManager& passes);

}  // namespace truecost::passes
