#include "passes/safety/contraction.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/compat/remarks.h"
#include "passes/compat/renamed.h"
#include "passes/safety/twins.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kFusedMark = "truecost.fused";

Instruction* fusable_product(const Instruction& sum, unsigned side) {
  auto* product = dyn_cast<Instruction>(sum.getOperand(side));
  const bool fuses = product != nullptr && product->getOpcode() == Instruction::FMul &&
                     product->hasAllowContract() && product->hasOneUse() &&
                     product->getParent() == sum.getParent();
  return fuses ? product : nullptr;
}

void fuse(Instruction& sum) {
  const unsigned side = fusable_product(sum, 0) != nullptr ? 0 : 1;
  Instruction* product = fusable_product(sum, side);
  if (product == nullptr) return;
  llvm::IRBuilder<> builder(&sum);
  std::array operands = {product->getOperand(0), product->getOperand(1), sum.getOperand(1 - side)};
  if (sum.getOpcode() == Instruction::FSub) {
    // A negation that could leave the loop would be an instruction of its own.
    const auto* first = dyn_cast<Instruction>(operands[0]);
    const unsigned factor = first != nullptr && first->getParent() == sum.getParent() ? 0 : 1;
    Value*& negated = operands.at(side == 0 ? 2 : factor);
    negated = builder.CreateFNeg(negated);
  }
  llvm::CallInst* fused = builder.CreateCall(
      declare_intrinsic(sum.getModule(), llvm::Intrinsic::fma, sum.getType()), operands);
  fused->addFnAttr(llvm::Attribute::get(sum.getContext(), kFusedMark, sum.getOpcodeName()));
  sum.replaceAllUsesWith(fused);
  sum.eraseFromParent();
  product->eraseFromParent();
}

}  // namespace

void fix_contraction(Function& function) {
  std::vector<Instruction*> sums;
  for (Instruction& instruction : llvm::instructions(function)) {
    const Type* lane = instruction.getType()->getScalarType();
    if (llvm::is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()) &&
        instruction.hasAllowContract() && (lane->isFloatTy() || lane->isDoubleTy())) {
      sums.push_back(&instruction);
    }
  }
  for (Instruction* sum : sums) fuse(*sum);
  for (Instruction& instruction : llvm::instructions(function)) {
    if (isa<llvm::FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
  }
}

std::optional<unsigned> fused_opcode(const Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || !call->hasFnAttr(kFusedMark)) return std::nullopt;
  return call->getFnAttr(kFusedMark).getValueAsString() == "fsub" ? Instruction::FSub
                                                                  : Instruction::FAdd;
}

std::optional<Hash> machine_code_hash(const Function& function, llvm::TargetMachine& machine) {
  if (llvm::any_of(*function.getParent(), has_label_table)) return std::nullopt;
  const DiagnosticTap muted(function.getContext(), DiagnosticTap::kMuted);
  llvm::ValueToValueMapTy copies;
  const std::unique_ptr<Module> alone =
      llvm::CloneModule(*function.getParent(), copies, [&](const llvm::GlobalValue* global) {
        const auto* table = dyn_cast<llvm::GlobalVariable>(global);
        return global == &function || (table != nullptr && table->isConstant());
      });
  llvm::StripDebugInfo(*alone);
  alone->setModuleInlineAsm("");
  copies[&function]->setName("truecost.alone");
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    return std::nullopt;
  }
  passes.run(*alone);
  return hash_text(object);
}

}  // namespace truecost::passes
