#include "passes/transforms/milestones.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "models/plan/milestones.h"
#include "passes/analysis/identity.h"
#include "passes/analysis/loops.h"

namespace truecost::passes {
namespace {

/// Left out are those that would be visited too often to count, and code of which other files hold
/// a copy: which copy runs depends on inlining.
std::vector<BasicBlock*> places_in(Function& function) {
  if (!function.hasExactDefinition()) return {};
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  if (loops.empty()) return {};
  std::vector<BasicBlock*> places = {&function.getEntryBlock()};
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || llvm::any_of(loop->blocks(), calls_something))
      places.push_back(loop->getHeader());
  }
  return places;
}

class VisitWriter {
 public:
  explicit VisitWriter(Module& module) : module_(module), code_(module.getContext()) {}

  /// A new function that counts its calls, and ends the process or reports them.
  Function* write(const std::string& place, bool census) {
    Function* visit =
        Function::Create(llvm::FunctionType::get(code_.getVoidTy(), /*isVarArg=*/false),
                         Function::InternalLinkage, "truecost.visit." + place, module_);
    // So that the code around a call is optimized as if it were not there.
    visit->setOnlyAccessesInaccessibleMemory();
    for (const auto kind :
         {llvm::Attribute::NoInline, llvm::Attribute::OptimizeNone, llvm::Attribute::NoUnwind,
          llvm::Attribute::WillReturn, llvm::Attribute::NoRecurse, llvm::Attribute::NoSync})
      visit->addFnAttr(kind);
    BasicBlock* entry = BasicBlock::Create(code_.getContext(), "", visit);
    code_.SetInsertPoint(llvm::ReturnInst::Create(code_.getContext(), entry));

    auto* counter = new llvm::GlobalVariable(module_, code_.getInt64Ty(), /*isConstant=*/false,
                                             Function::InternalLinkage, code_.getInt64(0),
                                             "truecost.visits." + place);
    Value* before = code_.CreateLoad(code_.getInt64Ty(), counter);
    Value* visits = code_.CreateAdd(before, code_.getInt64(1));
    code_.CreateStore(visits, counter);
    if (census) {
      only_if(code_.CreateIsNull(code_.CreateAnd(before, visits)));
      report(place, visits);
    } else {
      end_at_last_visit(place, visits);
    }
    return visit;
  }

 private:
  void only_if(Value* condition) {
    code_.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(condition, code_.GetInsertPoint(), /*Unreachable=*/false));
  }

  Value* call(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    const auto types = llvm::map_to_vector(arguments, std::mem_fn(&Value::getType));
    return code_.CreateCall(
        module_.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
        arguments);
  }

  void report(const std::string& place, Value* visits) {
    auto* type = llvm::FunctionType::get(code_.getInt32Ty(), {code_.getInt32Ty(), code_.getPtrTy()},
                                         /*isVarArg=*/true);
    const std::string format = '\n' + std::string(kCensusWord) + ' ' + place + " %llu %ld\n";
    code_.CreateCall(module_.getOrInsertFunction("dprintf", type),
                     {code_.getInt32(kCensusDescriptor), code_.CreateGlobalString(format), visits,
                      call("clock", code_.getIntPtrTy(module_.getDataLayout()), {})});
  }

  void end_at_last_visit(const std::string& place, Value* visits) {
    Value* last =
        call("getenv", code_.getPtrTy(), {code_.CreateGlobalString(kLastVisitVariable + place)});
    only_if(code_.CreateIsNotNull(last));
    only_if(code_.CreateICmpUGE(visits, call("atoll", code_.getInt64Ty(), {last})));
    call("_exit", code_.getVoidTy(), {code_.getInt32(0)});
  }

  Module& module_;
  llvm::IRBuilder<> code_;
};

}  // namespace

bool add_milestones(Module& module, StringRef unit, StringRef wanted) {
  if (wanted.empty()) return false;
  const bool census = wanted == kCensus;
  std::vector<std::pair<BasicBlock*, std::string>> chosen;
  for (Function& function : module) {
    for (const auto [number, block] : llvm::enumerate(places_in(function))) {
      const std::string place =
          to_hex(hash_text((unit + " " + function.getName() + " " + llvm::Twine(number)).str()));
      if (census || wanted.contains(place)) chosen.emplace_back(block, place);
    }
  }
  VisitWriter writer(module);
  for (const auto& [block, place] : chosen) {
    llvm::CallInst::Create(writer.write(place, census), "", block->getFirstNonPHIOrDbgOrAlloca());
  }
  return !chosen.empty();
}

}  // namespace truecost::passes
