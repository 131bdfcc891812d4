// Sorts operations by whether the compiler may choose among several results. Only those listed
// here as exact count as exact, so one that nobody thought of is left untuned.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>

#include <cstdint>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// How an operation's freedom is taken away.
enum class Pin : std::uint8_t {
  /// It has none.
  kExact,
  /// llvm.fmuladd becomes the llvm.fma that the target makes of it.
  kFuse,
  /// The call is not folded or rewritten, so it gives what it gives at run time.
  kSeal,
  /// A conversion stays scalar, since the vector instruction treats values out of range otherwise.
  kKeepScalar,
  /// __builtin_constant_p says no.
  kDenyConstant,
  /// There is no way.
  kNone,
};

/// What the compiler may choose in a piece of code.
struct Freedom {
  bool pinnable = false;
  bool unpinnable = false;
  /// Products and sums that the code generator fuses wherever they end up side by side.
  bool fusable_product = false;
  bool fusable_sum = false;
  /// Its arithmetic is another once it is inlined into a function with other target features.
  bool depends_on_caller = false;
  /// It asks what the optimizer knows, as __builtin_constant_p does.
  bool asks_optimizer = false;
  /// That question is __builtin_object_size, for which no answer can be pinned.
  bool asks_size = false;
  bool arithmetic = false;
  /// x87 registers hold more bits than memory, so even a spill rounds.
  bool excess_precision = false;

  Freedom& operator|=(const Freedom& other);
  bool contracts() const { return fusable_product && fusable_sum; }
  /// Whether pins cannot make it exact, where code may still move between functions.
  bool is_open_to_inlining() const { return unpinnable || fusable_product || depends_on_caller; }
  bool is_inexact() const { return pinnable || is_open_to_inlining(); }
  bool any() const { return is_inexact() || asks_optimizer; }
};

/// What one module's operations mean on its target.
class Arithmetic {
 public:
  /// `fuses_freely` is -ffp-contract=fast, of which the code generator knows and the IR need not.
  Arithmetic(const Module& module, bool fuses_freely);

  Freedom freedom_of(Function& function, llvm::FunctionAnalysisManager& analyses);
  Pin pin_for(const Instruction& instruction, const llvm::TargetLibraryInfo& library);
  /// Whether all instructions for this conversion to an integer agree on values out of its range.
  bool converts_alike(unsigned opcode, const Type& from, const Type& to) const;
  /// Then no flag in the IR keeps a product from its sum.
  bool fuses_freely() const { return fuses_freely_; }
  /// It sets the rounding mode or reads the status flags, of which a folded constant knows nothing.
  bool uses_environment() const { return uses_environment_; }

 private:
  struct Features {
    bool fma = false;
    bool x87 = false;
  };

  bool asks_whether_constant(const Instruction& instruction) const;
  bool may_contract(const Instruction& instruction) const;
  Features features_of(const Function& function);
  Pin pin_for_call(const llvm::CallBase& call, const llvm::TargetLibraryInfo& library);
  Pin pin_for_multiply_add(const llvm::CallBase& call);

  bool fuses_freely_;
  bool is_rust_;
  bool x86_;
  bool aarch64_;
  bool uses_environment_;
  bool some_have_fma_ = false;
  /// It takes the address of a function that may be one of the math library.
  bool points_to_library_ = false;
  /// By the attributes that name the CPU and its features, of which LLVM keeps one copy.
  llvm::DenseMap<std::pair<const void*, const void*>, Features> features_;
};

/// For optimized code. A conversion to 8 or 16 bits is made to 32, and later code may take the
/// upper ones for granted. Says whether that could show, for a value out of range.
bool trusts_narrow_conversion(const Function& function);
/// Cuts off those upper bits.
void widen_narrow_conversions(Function& function);

/// Whether a forced vector width would reorder strict arithmetic in the loop.
bool carries_strict_arithmetic(const Loop& loop);

}  // namespace truecost::passes
