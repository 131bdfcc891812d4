#include "daemon/service/target.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>

namespace truecost {

std::string host_target() {
  const std::string triple = llvm::sys::getProcessTriple();
  return triple.substr(0, triple.find('-') + 1) + llvm::sys::getHostCPUName().str();
}

}  // namespace truecost
