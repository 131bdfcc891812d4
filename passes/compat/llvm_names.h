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

}  // namespace truecost::passes
