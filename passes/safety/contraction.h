// Pins the products and sums that the code generator is free to fuse, as it is in flang by default.
#pragma once

#include <optional>

#include "passes/analysis/identity.h"

namespace llvm {
class TargetMachine;
}

namespace truecost::passes {

/// Fuses what the code generator most likely would, and forbids it the rest. Only the machine code
/// can tell whether the guess was right.
void fix_contraction(Function& function);
/// For a call that it made, the opcode of the sum or difference.
std::optional<unsigned> fused_opcode(const Instruction& instruction);

/// Of the function compiled alone, whatever its name. Empty where that fails.
std::optional<Hash> machine_code_hash(const Function& function, llvm::TargetMachine& machine);

}  // namespace truecost::passes
