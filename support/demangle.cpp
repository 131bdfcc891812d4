#include "support/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <array>
#include <optional>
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

/// rustc's older scheme is C++'s for nested names, with a hash as the last and escapes in the
/// others.
std::optional<std::string> demangle_rust(llvm::StringRef rest) {
  constexpr std::size_t kHashLength = 17;
  constexpr auto kEscapes =
      std::to_array<std::pair<llvm::StringRef, llvm::StringRef>>({{"..", "::"},
                                                                  {"$SP$", "@"},
                                                                  {"$BP$", "*"},
                                                                  {"$RF$", "&"},
                                                                  {"$LT$", "<"},
                                                                  {"$GT$", ">"},
                                                                  {"$LP$", "("},
                                                                  {"$RP$", ")"},
                                                                  {"$C$", ","}});
  std::vector<llvm::StringRef> scopes;
  if (!rest.consume_front("_ZN")) return std::nullopt;
  for (std::size_t length = 0; !rest.consumeInteger(10, length); rest = rest.substr(length))
    scopes.push_back(
        rest.take_front(length).drop_front(rest.starts_with("_$") && length > 0 ? 1 : 0));
  if (!rest.consume_front("E") || (!rest.empty() && rest.front() != '.') || scopes.size() < 2 ||
      scopes.back().size() != kHashLength || !scopes.back().consume_front("h") ||
      !llvm::all_of(scopes.back(), llvm::isHexDigit))
    return std::nullopt;
  const std::string escaped = llvm::join(scopes.begin(), scopes.end() - 1, "::");
  std::string name;
  for (rest = escaped; !rest.empty();) {
    const auto* escape = std::ranges::find_if(
        kEscapes, [&](const auto& each) { return rest.consume_front(each.first); });
    if (escape != kEscapes.end()) {
      name += escape->second;
    } else if (unsigned code = 0; rest.starts_with("$u") && rest.substr(4).starts_with("$") &&
                                  !rest.substr(2, 2).getAsInteger(16, code)) {
      name += static_cast<char>(code);
      rest = rest.drop_front(5);
    } else {
      name += rest.front();
      rest = rest.drop_front();
    }
  }
  return name;
}

}  // namespace

std::string demangle(const std::string& symbol) {
  if (symbol.starts_with("_Q")) return demangle_fortran(symbol);
  if (std::optional<std::string> name = demangle_rust(symbol)) return *std::move(name);
  return symbol.starts_with("_Z") || symbol.starts_with("_R") ? llvm::demangle(symbol) : symbol;
}

}  // namespace truecost
