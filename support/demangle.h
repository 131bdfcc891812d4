#pragma once

#include <string>

namespace truecost {

/// A C++ or Fortran symbol as its source spells it; any other, unchanged.
std::string demangle(const std::string& symbol);

}  // namespace truecost
