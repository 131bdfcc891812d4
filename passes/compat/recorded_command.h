// Keeps the plugin's own options, and the folders that they name, out of the object.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Regex.h>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// The driver writes a backslash before a space or backslash in an argument.
inline llvm::MDString* without_our_options(llvm::LLVMContext& context, llvm::MDString* command) {
  const llvm::Regex ours(R"(( -fpass-plugin=| -X[cf]lang -load -X[cf]lang ))"
                         R"(([^ \]|\\.)*truecost-plugin[-0-9]*\.so|)"
                         R"(( -X[cf]lang)? -mllvm( -X[cf]lang)? -truecost-([^ \]|\\.)*)");
  std::string text = command->getString().str();
  while (ours.match(text)) text = ours.sub("", text);
  return llvm::MDString::get(context, text);
}

/// From what -frecord-command-line and -grecord-command-line have put in the module.
inline void unrecord_our_options(Module& module) {
  llvm::LLVMContext& context = module.getContext();
  if (llvm::NamedMDNode* commands = module.getNamedMetadata("llvm.commandline")) {
    for (unsigned index = 0; index < commands->getNumOperands(); ++index) {
      auto* command = llvm::cast<llvm::MDString>(commands->getOperand(index)->getOperand(0));
      commands->setOperand(index,
                           llvm::MDNode::get(context, without_our_options(context, command)));
    }
  }
  for (llvm::DICompileUnit* unit : module.debug_compile_units()) {
    for (unsigned index = 0; index < unit->getNumOperands(); ++index) {
      auto* text = llvm::dyn_cast_or_null<llvm::MDString>(unit->getOperand(index));
      if (text != nullptr && text->getString().contains("-truecost-")) {
        unit->replaceOperandWith(index, without_our_options(context, text));
      }
    }
  }
}

}  // namespace truecost::passes
