#include "passes/compat/host.h"

namespace truecost::passes {
namespace {

// PassBuilder keeps its target machine private. An explicit instantiation may name any member.
llvm::TargetMachine* machine_of(const llvm::PassBuilder& builder);
template <llvm::TargetMachine* llvm::PassBuilder::* Member>
struct MachineAccess {
  friend llvm::TargetMachine* machine_of(const llvm::PassBuilder& builder) {
    return builder.*Member;
  }
};
template struct MachineAccess<&llvm::PassBuilder::TM>;

}  // namespace

Host::Host(llvm::PassBuilder& builder) : builder(&builder), machine(machine_of(builder)) {}

bool Host::run(StringRef passes, Function& function) const {
  llvm::FunctionPassManager parsed;
  if (llvm::errorToBool(builder->parsePassPipeline(parsed, passes))) return false;
  analyses->invalidate(function, llvm::PreservedAnalyses::none());
  parsed.run(function, *analyses);
  return true;
}

}  // namespace truecost::passes
