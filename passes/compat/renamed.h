// One spelling for each part of LLVM's interface that differs between the supported versions.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/LoopPeel.h>

#if LLVM_VERSION_MAJOR >= 20
#include <llvm/Transforms/Utils/Instrumentation.h>
#else
#include <llvm/Transforms/Instrumentation.h>
#endif

namespace truecost::passes {

inline llvm::Triple triple_of(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple());
}

/// Only for a valid cost.
inline std::int64_t value_of(llvm::InstructionCost cost) {
#if LLVM_VERSION_MAJOR >= 21
  return cost.getValue();
#else
  return *cost.getValue();
#endif
}

/// Of a load or store.
inline llvm::Type* accessed_type(const llvm::Instruction& access) {
  return llvm::getLoadStoreType(const_cast<llvm::Instruction*>(&access));
}
inline llvm::Align access_alignment(const llvm::Instruction& access) {
  return llvm::getLoadStoreAlignment(const_cast<llvm::Instruction*>(&access));
}

inline llvm::Function* declare_intrinsic(llvm::Module* module, llvm::Intrinsic::ID id,
                                         llvm::Type* type) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::Intrinsic::getOrInsertDeclaration(module, id, type);
#else
  return llvm::Intrinsic::getDeclaration(module, id, type);
#endif
}

/// Null where LLVM lacks the target.
inline std::unique_ptr<llvm::MCSubtargetInfo> make_subtarget(const llvm::Module& module,
                                                             llvm::StringRef cpu,
                                                             llvm::StringRef features) {
#if LLVM_VERSION_MAJOR >= 22
  const llvm::Triple& triple = module.getTargetTriple();
#else
  const std::string triple = triple_of(module).str();
#endif
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) return nullptr;
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target->createMCSubtargetInfo(triple, cpu, features));
}

/// `rest` is as llvm::peelLoop takes it, from the LoopInfo on.
inline void peel_first(llvm::Loop* loop, unsigned count, auto&&... rest) {
#if LLVM_VERSION_MAJOR >= 21
  llvm::peelLoop(loop, count, /*PeelLast=*/false, rest...);
#else
  llvm::peelLoop(loop, count, rest...);
#endif
}

inline void unroll_despite_exits(
    [[maybe_unused]] llvm::TargetTransformInfo::UnrollingPreferences& preferences) {
#if LLVM_VERSION_MAJOR >= 20
  preferences.RuntimeUnrollMultiExit = true;
#endif
}

}  // namespace truecost::passes
