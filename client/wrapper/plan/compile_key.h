#pragma once

#include "client/wrapper/command/compile.h"
#include "support/locations.h"

namespace truecost::wrapper {

/// They take a pass over each source, which a compile whose answer is cached goes without.
Compile with_code_digests(Compile compile);

/// Its cost model comes from TRUECOST_MODEL, or else from the nearest truecost.toml above the
/// source or the current folder. Throws Error for a variable that makes no sense.
CompileKey key_of(const Compile& compile, const Locations& locations);

}  // namespace truecost::wrapper
