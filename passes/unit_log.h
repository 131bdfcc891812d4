// Writes a UnitLog in the JSON mapping of compile_log.proto.
#pragma once

#include "passes/unit.h"

namespace truecost::passes {

/// Adds a file with a name of its own to `folder`. Given `pricing`, it logs prices and no options.
/// Returns the file.
llvm::Expected<std::string> write_log(Unit& unit, llvm::Module& module, llvm::StringRef folder,
                                      llvm::FunctionAnalysisManager* pricing);

/// As bitcode, named after its source file.
llvm::Error write_ir(const llvm::Module& module, llvm::StringRef folder);

/// One name to a line.
llvm::Error write_recursive_functions(llvm::Module& module, llvm::StringRef path);

}  // namespace truecost::passes
