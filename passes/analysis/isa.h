// Names the instruction set and tuning that a function is compiled for, which a cost model fits.
#pragma once

#include <map>
#include <string>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// `feature` is spelled as in "+fma".
bool has_x86_feature(const Function& function, StringRef feature);

class IsaNames {
 public:
  /// Such as "generic:3fa2c1d0": the CPU that is tuned for, and a hash of the features that decide
  /// which operations exist. Hardening, cryptography and system features make no difference.
  const std::string& of(const Function& function);

 private:
  /// LLVM keeps one copy of each attribute.
  std::map<std::array<const void*, 4>, std::string> known_;
};

}  // namespace truecost::passes
