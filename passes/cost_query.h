// Names what TargetTransformInfo is asked, in the words of a plan's CostMatch.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>

#include <optional>
#include <string>
#include <string_view>

namespace truecost::passes {

struct CostQuery {
  std::string_view knob;
  llvm::StringRef op;
  const llvm::Type* type = nullptr;
};

/// Such as "v8i32".
std::string short_name(const llvm::Type& type);

llvm::StringRef intrinsic_name(llvm::Intrinsic::ID id);
llvm::StringRef shuffle_name(llvm::TargetTransformInfo::ShuffleKind kind);

/// "extract-choice" where the lane, whose value is `scalar`, chooses between floating-point
/// numbers. Many CPUs do that with a branch, unless the comparison is next to it.
CostQuery lane_query(unsigned opcode, const llvm::Type* vector, const llvm::Value* scalar);
CostQuery memory_intrinsic_query(llvm::Intrinsic::ID id, const llvm::Type* data);
CostQuery intrinsic_query(llvm::Intrinsic::ID id, const llvm::Type* result,
                          llvm::ArrayRef<llvm::Type*> arguments);
/// Nothing for an instruction that no cost knob covers.
std::optional<CostQuery> instruction_query(const llvm::Instruction& instruction);

}  // namespace truecost::passes
