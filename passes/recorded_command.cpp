#include "passes/recorded_command.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace truecost::passes {
namespace {

/// The driver writes a backslash before a space or backslash in an argument.
llvm::MDString* without_our_options(llvm::LLVMContext& context, llvm::MDString* command) {
  const llvm::Regex ours(R"( -fpass-plugin=([^ \]|\\.)*truecost-plugin\.so|)"
                         R"(( -X[cf]lang)? -mllvm( -X[cf]lang)? -truecost-([^ \]|\\.)*)");
  std::string text = command->getString().str();
  while (ours.match(text)) text = ours.sub("", text);
  return llvm::MDString::get(context, text);
}

}  // namespace

void unrecord_our_options(llvm::Module& module) {
  if (llvm::NamedMDNode* commands = module.getNamedMetadata("llvm.commandline")) {
    for (unsigned index = 0; index < commands->getNumOperands(); ++index) {
      auto* command = llvm::cast<llvm::MDString>(commands->getOperand(index)->getOperand(0));
      commands->setOperand(index,
                           llvm::MDNode::get(module.getContext(),
                                             without_our_options(module.getContext(), command)));
    }
  }
  for (llvm::DICompileUnit* unit : module.debug_compile_units()) {
    for (unsigned index = 0; index < unit->getNumOperands(); ++index) {
      auto* text = llvm::dyn_cast_or_null<llvm::MDString>(unit->getOperand(index));
      if (text != nullptr && text->getString().contains("-truecost-")) {
        unit->replaceOperandWith(index, without_our_options(module.getContext(), text));
      }
    }
  }
}

}  // namespace truecost::passes
