// LLVM's commonest names, which the plugin writes bare, as clang and MLIR do.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace truecost::passes {

using llvm::ArrayRef;
using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;
using llvm::isa;
using llvm::Loop;
using llvm::Module;
using llvm::StringLiteral;
using llvm::StringRef;
using llvm::Type;
using llvm::Value;

/// As insert_range, which LLVM's sets have from version 21.
inline void insert_all(auto& set, const auto& range) {
  for (const auto& each : range) set.insert(each);
}

}  // namespace truecost::passes
