// Bounds real numbers, as far as the clamps and scalings before a conversion to an integer go.
#pragma once

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// Whether the integer type can hold every number that the conversion may be given. NaN is ignored.
bool converts_in_range(const Instruction& conversion);

}  // namespace truecost::passes
