#include "passes/rust/backtrace_code.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "support/demangle.h"

namespace truecost::passes {
namespace {

using llvm::GlobalValue;
using Constants = llvm::SetVector<llvm::Constant*>;

bool must_stay(const GlobalValue& global) {
  return !global.hasLocalLinkage() || global.hasComdat() ||
         !isa<Function, llvm::GlobalVariable>(global);
}

bool is_backtrace_code(const llvm::Constant& constant) {
  return isa<Function>(constant) && constant.getName().contains("backtrace_rs") &&
         StringRef(demangle(constant.getName().str())).contains("std::backtrace_rs::");
}

/// Such as a string or a vtable. Each side has its own, so that it needs no name.
bool may_be_copied(const llvm::Constant& constant) {
  const auto* variable = dyn_cast<llvm::GlobalVariable>(&constant);
  if (variable == nullptr) return !isa<GlobalValue>(constant);
  return !must_stay(*variable) && variable->isConstant() && variable->hasGlobalUnnamedAddr();
}

/// Adds what they mention, in turn. Returns what was mentioned but is not to be entered.
Constants extend(Constants& found, llvm::function_ref<bool(llvm::Constant&)> enters) {
  Constants border;
  const auto add_operands = [&](llvm::User& user) {
    for (Value* operand : user.operand_values()) {
      auto* constant = dyn_cast<llvm::Constant>(operand);
      if (constant == nullptr || isa<llvm::ConstantData>(constant) || found.contains(constant))
        continue;
      (isa<llvm::GlobalAlias>(user) || enters(*constant) ? found : border).insert(constant);
    }
  };
  for (std::size_t next = 0; next < found.size();) {
    llvm::Constant* user = found[next++];
    add_operands(*user);
    if (auto* function = dyn_cast<Function>(user))
      llvm::for_each(llvm::instructions(*function), add_operands);
  }
  border.remove_if([&](llvm::Constant* each) { return found.contains(each); });
  return border;
}

void share(llvm::Constant* constant) {
  auto& global = *llvm::cast<GlobalValue>(constant);
  if (!global.hasLocalLinkage()) return;
  if (!global.hasName()) global.setName("truecost.shared");
  global.setLinkage(GlobalValue::ExternalLinkage);
  global.setVisibility(GlobalValue::HiddenVisibility);
}

}  // namespace

std::unique_ptr<Module> take_backtrace_code(Module& module) {
  Constants kept;
  for (GlobalValue& global : module.global_values()) {
    if (must_stay(global)) kept.insert(&global);
  }
  const Constants entries = extend(kept, std::not_fn(is_backtrace_code));
  Constants moved = entries;
  const Constants used = extend(
      moved, [&](llvm::Constant& each) { return !kept.contains(&each) || may_be_copied(each); });
  llvm::for_each(entries, share);
  llvm::for_each(used, share);

  llvm::ValueToValueMapTy copies;
  std::unique_ptr<Module> apart = llvm::CloneModule(module, copies, [&](const GlobalValue* global) {
    return moved.contains(const_cast<GlobalValue*>(global));
  });
  apart->setModuleInlineAsm("");
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(apart->globals())) {
    if (variable.getName().starts_with("llvm.")) variable.eraseFromParent();
  }
  // The rest is then unused.
  for (llvm::Constant* entry : entries) llvm::convertToDeclaration(*llvm::cast<GlobalValue>(entry));
  return apart;
}

}  // namespace truecost::passes
