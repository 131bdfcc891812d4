// Writes a UnitLog in the JSON mapping of compile_log.proto.
#pragma once

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// Adds a file with a name of its own to `folder`. Given `pricing`, it logs prices and no options.
/// Returns the file.
llvm::Expected<std::string> write_log(ModulePlan& plan, Module& module, StringRef folder,
                                      llvm::FunctionAnalysisManager* pricing,
                                      bool with_inlined = false,
                                      llvm::json::Value counters = nullptr);

}  // namespace truecost::passes
