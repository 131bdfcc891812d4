// Makes a module count how often its code runs, at the places that LLVM's instrumentation chooses.
#pragma once

#include <llvm/Support/JSON.h>

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// The functions need their counts_fingerprint. It counts in a file of the folder. Returns a
/// CounterLayout of compile_log.proto.
llvm::json::Object instrument(ModulePlan& plan, Module& module, const Host& host,
                              const std::string& folder, bool atomic);

}  // namespace truecost::passes
