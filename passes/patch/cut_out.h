// Makes a patch's module: one optimized function, to take the place of the patchable object's.
#pragma once

#include <memory>

#include "passes/patch/patchable.h"

namespace truecost::passes {

/// It refers to the patchable object's symbols where it can, and has its own copies of the rest.
/// Null where a copy would not do.
std::unique_ptr<Module> cut_out(const Function& function, const Patchable& patchable);

}  // namespace truecost::passes
