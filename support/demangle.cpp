#include "support/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <vector>

namespace truecost {
namespace {

/// flang writes "_Q", then each scope as a capital and a lower-case name: _QMshapesParea.
std::string demangle_fortran(const std::string& symbol) {
  if (symbol == "_QQmain") return "main program";
  std::vector<llvm::StringRef> scopes;
  for (llvm::StringRef rest = llvm::StringRef(symbol).drop_front(2); !rest.empty();) {
    // Module, submodule, host procedure, procedure.
    if (!llvm::StringRef("MSFP").contains(rest.front())) return symbol;
    const llvm::StringRef name = rest.drop_front().take_until(llvm::isUpper);
    if (!name.empty()) scopes.push_back(name);
    rest = rest.drop_front(1 + name.size());
  }
  return scopes.empty() ? symbol : llvm::join(scopes, "::");
}

}  // namespace

std::string demangle(const std::string& symbol) {
  if (symbol.starts_with("_Q")) return demangle_fortran(symbol);
  return symbol.starts_with("_Z") ? llvm::demangle(symbol) : symbol;
}

}  // namespace truecost
