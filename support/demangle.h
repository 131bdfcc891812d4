#pragma once

#include <string>

namespace truecost {

/// A C++, Fortran or Rust symbol as its source spells it; any other, unchanged.
std::string demangle(const std::string& symbol);

}  // namespace truecost
