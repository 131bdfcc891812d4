// What flang's modules do not say of themselves.
#pragma once

#include <fstream>
#include <string>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

inline bool is_fortran(const Module& module) { return module.getSourceFileName() == "FIRModule"; }

/// flang gives every module one name, but starts a process for each source and names it last.
inline std::string source_of(const Module& module) {
  std::string source = module.getSourceFileName();
  if (!is_fortran(module)) return source;
  std::ifstream command("/proc/self/cmdline");
  for (std::string argument; std::getline(command, argument, '\0');) source = argument;
  return source;
}

}  // namespace truecost::passes
