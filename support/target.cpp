#include "support/target.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <cstdlib>

#include "support/locations.h"

namespace truecost {

std::string host_target() {
  const std::string triple = llvm::sys::getProcessTriple();
  return triple.substr(0, triple.find('-') + 1) + llvm::sys::getHostCPUName().str();
}

std::string chosen_target() {
  const std::string named = environment_variable(kTargetVariable);
  return named.empty() ? host_target() : named;
}

std::string architecture_of(const std::string& target) {
  return target.substr(0, target.find('-'));
}

std::string cpu_of(const std::string& target) {
  const std::string cpu = target.substr(target.find('-') + 1);
  const bool known = architecture_of(target) == "x86_64"
                         ? llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) != llvm::X86::CK_None
                         : target.starts_with("aarch64-");
  return known ? cpu : "";
}

}  // namespace truecost
