// Tells `truecost status` of the overrides that a compile could not use, by empty files.
#pragma once

#include <string>

#include "passes/unit.h"

namespace truecost::passes {

/// A stale override's file is named by its fingerprint, and an unsafe one's by unsafe_mark.
void write_marks(const Unit& unit, const std::string& folder);

}  // namespace truecost::passes
