// Writes a UnitLog in the JSON mapping of compile_log.proto.
#pragma once

#include "passes/unit.h"

namespace truecost::passes {

/// Adds a file with a name of its own to `folder`.
llvm::Error write_log(Unit& unit, const llvm::Module& module, llvm::StringRef folder);

}  // namespace truecost::passes
