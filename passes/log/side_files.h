// The files that a compile leaves besides its log.
#pragma once

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// Tells `truecost status` of the overrides that could not be used, by empty files. A stale one's
/// is named by its fingerprint, and an unsafe one's by unsafe_mark.
void write_marks(ModulePlan& plan, const std::string& folder);

/// As bitcode, named after its source file.
llvm::Error write_ir(const Module& module, StringRef folder);

/// One name to a line.
llvm::Error write_recursive_functions(Module& module, StringRef path);

}  // namespace truecost::passes
