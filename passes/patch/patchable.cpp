#include "passes/patch/patchable.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/MemoryBuffer.h>

#include "models/plan/patch_protocol.h"

namespace truecost::passes {
namespace {

using llvm::GlobalValue;

constexpr const char* kExports = "/exports";

bool holds_label(const llvm::Constant& constant) {
  return isa<llvm::BlockAddress>(constant) ||
         (!isa<GlobalValue>(constant) && llvm::any_of(constant.operands(), [](const auto& part) {
           return holds_label(*llvm::cast<llvm::Constant>(part));
         }));
}

/// A patch has its own copy of a string, of a switch's table, and of its table of labels.
bool is_exported(const GlobalValue& global) {
  if (global.isDeclarationForLinker() || !global.hasName() || global.hasAppendingLinkage())
    return false;
  const auto* variable = dyn_cast<llvm::GlobalVariable>(&global);
  if (variable != nullptr && holds_label(*variable->getInitializer())) return false;
  if (!global.hasLocalLinkage()) return true;
  if (global.hasComdat()) return false;
  if (variable == nullptr) return isa<Function>(global);
  return !(variable->isConstant() && global.hasPrivateLinkage() && global.hasGlobalUnnamedAddr());
}

}  // namespace

Patchable::Patchable(std::string folder, StringRef unit)
    : folder_(std::move(folder)),
      suffix_(kPromotionMark + to_hex(hash_text(folder_)) + '.' + llvm::toHex(unit)) {}

void Patchable::note_local_functions(Module& module) {
  for (Function& function : module) {
    if (function.hasLocalLinkage()) local_functions_[function.getName()] = &function;
  }
}

Hash Patchable::interface_of(const GlobalValue& global) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  global.getValueType()->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  if (const auto* function = dyn_cast<Function>(&global)) {
    const auto noted = local_functions_.find(function->getName());
    stream << function->getCallingConv() << (noted != local_functions_.end() && !noted->second);
  }
  return hash_text(text);
}

void Patchable::promote(GlobalValue& global) const {
  global.setName(global.getName() + suffix_);
  global.setLinkage(GlobalValue::ExternalLinkage);
  global.setVisibility(GlobalValue::HiddenVisibility);
}

llvm::Error Patchable::open(Module& module, const llvm::StringSet<>& inlined) const {
  std::vector<GlobalValue*> exported;
  llvm::Error error = llvm::writeToOutput(folder_ + kExports, [&](llvm::raw_ostream& file) {
    for (GlobalValue& global : module.global_values()) {
      if (!is_exported(global)) continue;
      exported.push_back(&global);
      const auto* function = dyn_cast<Function>(&global);
      file << interface_of(global) << ' '
           << global.getPointerAlignment(module.getDataLayout()).value() << ' '
           << (function != nullptr ? code_hash(*function) : 0) << ' ' << global.hasLocalLinkage()
           << ' ' << inlined.contains(unpromoted(global.getName())) << ' ' << global.getName()
           << '\n';
    }
    return llvm::Error::success();
  });
  for (GlobalValue* global : exported) {
    if (global->hasLocalLinkage()) promote(*global);
    // So that it stays, though only a patch may use it.
    if (global->hasLinkOnceODRLinkage()) global->setLinkage(GlobalValue::WeakODRLinkage);
    if (global->hasExternalLinkage() && global->getValueType()->isFunctionTy())
      global->setLinkage(GlobalValue::WeakAnyLinkage);
  }
  return error;
}

llvm::Error Patchable::read_exports() {
  const auto file = llvm::MemoryBuffer::getFile(folder_ + kExports);
  if (!file) return llvm::createFileError(folder_ + kExports, file.getError());
  for (StringRef line : llvm::split((*file)->getBuffer().rtrim('\n'), '\n')) {
    const auto number = [&line] {
      std::uint64_t value = 0;
      line.consumeInteger(10, value);
      line.consume_front(" ");
      return value;
    };
    const Export read{.interface = number(),
                      .alignment = number(),
                      .code = number(),
                      .was_local = number() != 0,
                      .was_inlined = number() != 0};
    exports_[line] = read;
  }
  return llvm::Error::success();
}

const Export* Patchable::export_of(const GlobalValue& global) const {
  const auto found = exports_.find(global.getName());
  if (found == exports_.end()) return nullptr;
  const Export& exported = found->second;
  return !exported.was_local || exported.interface == interface_of(global) ? &exported : nullptr;
}

}  // namespace truecost::passes
