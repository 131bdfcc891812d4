// A function's plan as it travels in the IR to link-time optimization, since lld gives a plugin no
// options.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace llvm {
class Function;
}

namespace truecost::passes {

/// The texts belong to the function's context.
struct CarriedPlan {
  /// As in FunctionState, from before the linker renames anything.
  llvm::StringRef name;
  llvm::StringRef unit;
  llvm::StringRef fingerprint;
  /// All that applies to the function, as a plan's JSON.
  llvm::StringRef overrides;
  bool watched = false;
  bool observed = false;
  bool has_model = false;
};

void carry(llvm::Function& function, const CarriedPlan& plan);
std::optional<CarriedPlan> carried_by(const llvm::Function& function);

/// Without what ThinLTO adds to a local symbol, which changes with all else in its file.
inline llvm::StringRef unpromoted(llvm::StringRef symbol) { return symbol.split(".llvm.").first; }

}  // namespace truecost::passes
