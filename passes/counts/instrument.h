// Makes a module count how often its code runs, at the places that LLVM's instrumentation chooses.
#pragma once

#include <llvm/Support/JSON.h>

#include "passes/plan/module_plan.h"

namespace truecost::passes {

/// The functions need their counts_fingerprint. Returns a CounterLayout of compile_log.proto.
llvm::json::Object instrument(ModulePlan& plan, Module& module, const Host& host,
                              const std::string& file, bool atomic);

}  // namespace truecost::passes
