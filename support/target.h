#pragma once

#include <string>

namespace truecost {

/// The name under which this machine's measurements are kept: its architecture, and its CPU as
/// LLVM names it, joined by a hyphen.
std::string host_target();

/// TRUECOST_TARGET, or else this machine's.
std::string chosen_target();

/// Of a target's name, or of a triple.
std::string architecture_of(const std::string& target);

/// What -march=native stands for there. Empty if LLVM has no such CPU.
std::string cpu_of(const std::string& target);

}  // namespace truecost
