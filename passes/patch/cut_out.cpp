#include "passes/patch/cut_out.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace truecost::passes {
namespace {

using llvm::GlobalValue;
using llvm::GlobalVariable;

void forget_alignment(Instruction& instruction, const llvm::DenseSet<const Value*>& variables) {
  const auto is_in_one = [&](const Value* place) {
    return place != nullptr && variables.contains(llvm::getUnderlyingObject(place, 0));
  };
  if (auto* fill = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    if (is_in_one(fill->getDest())) fill->setDestAlignment(llvm::Align());
    auto* copy = dyn_cast<llvm::MemTransferInst>(fill);
    if (copy != nullptr && is_in_one(copy->getSource())) copy->setSourceAlignment(llvm::Align());
  } else if (is_in_one(llvm::getLoadStorePointerOperand(&instruction)) && !instruction.isAtomic()) {
    if (auto* load = dyn_cast<llvm::LoadInst>(&instruction)) load->setAlignment(llvm::Align());
    if (auto* store = dyn_cast<llvm::StoreInst>(&instruction)) store->setAlignment(llvm::Align());
  }
}

class Cutter final : llvm::ValueMaterializer {
 public:
  Cutter(const Function& root, const Patchable& patchable)
      : root_(root),
        whole_(*root.getParent()),
        patchable_(patchable),
        module_(std::make_unique<Module>(whole_.getModuleIdentifier(), whole_.getContext())) {
    module_->setSourceFileName(whole_.getSourceFileName());
    module_->setTargetTriple(whole_.getTargetTriple());
    module_->setDataLayout(whole_.getDataLayout());
    for (const StringRef name : {"llvm.module.flags", "llvm.ident"}) {
      if (llvm::NamedMDNode* list = whole_.getNamedMetadata(name)) {
        for (llvm::MDNode* node : list->operands())
          module_->getOrInsertNamedMetadata(name)->addOperand(node);
      }
    }
  }

  std::unique_ptr<Module> cut() {
    auto* root = llvm::cast<Function>(map(root_));
    // Other files call a constructor by its second name.
    for (const llvm::GlobalAlias& alias : whole_.aliases()) {
      if (alias.getAliaseeObject() != &root_ || alias.hasLocalLinkage()) continue;
      auto* copy = llvm::GlobalAlias::create(GlobalValue::ExternalLinkage, alias.getName(), root);
      copy->copyAttributesFrom(&alias);
      copies_[&alias] = copy;
    }
    for (std::size_t next = 0; next < to_define_.size() && fits_; ++next) define(*to_define_[next]);
    if (!fits_) return nullptr;
    if (root_.hasLocalLinkage()) patchable_.promote(*root);
    for (Function& function : *module_) {
      for (Instruction& instruction : llvm::instructions(function))
        forget_alignment(instruction, less_aligned_);
    }
    return std::move(module_);
  }

 private:
  llvm::Constant* map(const llvm::Constant& constant) {
    return llvm::MapValue(&constant, copies_, llvm::RF_None, nullptr, this);
  }

  GlobalValue& declare(const GlobalValue& global) {
    const auto linkage = global.hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage
                                                         : GlobalValue::ExternalLinkage;
    if (auto* type = dyn_cast<llvm::FunctionType>(global.getValueType())) {
      Function& copy = *Function::Create(type, linkage, global.getName(), *module_);
      if (const auto* function = dyn_cast<Function>(&global)) {
        copy.setAttributes(function->getAttributes());
        copy.setCallingConv(function->getCallingConv());
      }
      return copy;
    }
    auto& copy = *new GlobalVariable(*module_, global.getValueType(), /*isConstant=*/false, linkage,
                                     nullptr, global.getName());
    if (const auto* variable = dyn_cast<GlobalVariable>(&global)) {
      copy.copyAttributesFrom(variable);
      copy.setConstant(variable->isConstant());
    }
    return copy;
  }

  Value* materialize(Value* value) override {
    const auto* global = dyn_cast<GlobalValue>(value);
    if (global == nullptr) return nullptr;
    GlobalValue& copy = declare(*global);
    copy.setVisibility(global->getVisibility());
    copy.setDSOLocal(global->isDSOLocal());
    const Export* exported = global == &root_ ? nullptr : patchable_.export_of(*global);
    if (exported == nullptr) {
      if (!global->isDeclarationForLinker()) to_define_.push_back(global);
      return &copy;
    }
    if (exported->was_local) patchable_.promote(copy);
    // A pass may raise the alignment of a variable, but its place is the patchable object's.
    auto* variable = dyn_cast<GlobalVariable>(&copy);
    if (variable != nullptr && variable->getAlign().valueOrOne() > exported->alignment) {
      variable->setAlignment(llvm::Align(exported->alignment));
      less_aligned_.insert(variable);
    }
    return &copy;
  }

  void define(const GlobalValue& global) {
    auto& copy = *llvm::cast<GlobalValue>(copies_[&global]);
    if (const auto* function = dyn_cast<Function>(&global)) {
      auto& body = llvm::cast<Function>(copy);
      for (auto [own, other] : llvm::zip_equal(function->args(), body.args()))
        copies_[&own] = &other;
      llvm::SmallVector<llvm::ReturnInst*> returns;
      llvm::CloneFunctionInto(&body, function, copies_,
                              llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                              nullptr, this);
      if (function != &root_) copy.setLinkage(GlobalValue::InternalLinkage);
      return;
    }
    const auto* variable = dyn_cast<GlobalVariable>(&global);
    // A second copy would not see what is stored in the first.
    fits_ = variable != nullptr && (variable->isConstant() || variable->isWeakForLinker());
    if (!fits_) return;
    llvm::cast<GlobalVariable>(copy).setInitializer(map(*variable->getInitializer()));
    copy.setLinkage(variable->getLinkage());
  }

  const Function& root_;
  const Module& whole_;
  const Patchable& patchable_;
  std::unique_ptr<Module> module_;
  llvm::ValueToValueMapTy copies_;
  std::vector<const GlobalValue*> to_define_;
  llvm::DenseSet<const Value*> less_aligned_;
  bool fits_ = true;
};

}  // namespace

std::unique_ptr<Module> cut_out(const Function& function, const Patchable& patchable) {
  return Cutter(function, patchable).cut();
}

}  // namespace truecost::passes
