#pragma once

#include <string>

namespace truecost {

/// The name under which this machine's measurements are kept: its architecture, and its CPU as
/// LLVM names it, joined by a hyphen.
std::string host_target();

}  // namespace truecost
