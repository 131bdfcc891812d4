// Names what TargetTransformInfo is asked, in the words of a plan's CostMatch.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>

#include <optional>
#include <string>

#include "models/plan/knobs.h"
#include "passes/compat/llvm_names.h"

namespace truecost::passes {

struct CostQuery {
  KnobId knob;
  StringRef op;
  const Type* type = nullptr;
};

/// Such as "v8i32".
std::string short_name(const Type& type);

StringRef intrinsic_name(llvm::Intrinsic::ID id);
StringRef shuffle_name(llvm::TargetTransformInfo::ShuffleKind kind);

/// "extract-choice" where the lane, whose value is `scalar`, chooses between floating-point
/// numbers. Many CPUs do that with a branch, unless the comparison is next to it.
CostQuery lane_query(unsigned opcode, const Type* vector, const Value* scalar);
CostQuery memory_intrinsic_query(llvm::Intrinsic::ID id, const Type* data);
CostQuery intrinsic_query(llvm::Intrinsic::ID id, const Type* result, ArrayRef<Type*> arguments);
/// Nothing for an instruction that no cost knob covers.
std::optional<CostQuery> instruction_query(const Instruction& instruction);

}  // namespace truecost::passes
