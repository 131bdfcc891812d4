// Knobs for flang's front end and for the code generator. The wrapper applies them, and the plugin
// vouches for them.
#pragma once

#include "passes/plan/function_state.h"
#include "passes/plan/override_matcher.h"

namespace truecost::passes {

/// Call before any pass has changed `module`. A linker's code generator never sees a compile's
/// options, so some need `generates_code`.
std::vector<Option> offer_file_knobs(Module& module, const std::string& unit,
                                     const Freedom& freedom, bool generates_code,
                                     const OverrideMatcher& plan);
/// An override in force that could change the file's results, or null.
const Override* find_unsafe(ArrayRef<const Override*> overrides, ArrayRef<Option> offered);

}  // namespace truecost::passes
