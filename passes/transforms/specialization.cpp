// Gives a function a version of its body for each set of constants that its callers in the file
// pass, behind a test of its arguments. It stays one function, so no caller changes, and the search
// can go on to tune the versions.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

/// By the number of a parameter.
using Constants = std::map<unsigned, llvm::Constant*>;

// Compile time and code grow with each version.
constexpr std::size_t kMostVersions = 6;
constexpr std::size_t kMostCopiedInstructions = 12000;

/// Whether it would pay to know the value: it divides, shifts, steers a branch or is called.
bool decides_something(const Value& value, int steps = 3) {
  return llvm::any_of(value.uses(), [&](const llvm::Use& use) {
    const auto* user = llvm::cast<Instruction>(use.getUser());
    if (const auto* call = dyn_cast<llvm::CallBase>(user))
      return call->isCallee(&use) || isa<llvm::MemIntrinsic>(call);
    if (isa<llvm::CmpInst, llvm::SwitchInst, llvm::BranchInst>(user) ||
        ((user->isIntDivRem() || user->isShift()) && use.getOperandNo() == 1))
      return true;
    return steps > 0 && isa<llvm::CastInst, llvm::BinaryOperator, llvm::PHINode>(user) &&
           decides_something(*user, steps - 1);
  });
}

/// Whether the source's own jumps give the value away, as those on a loop's bound do.
bool is_jumped_on(const Value& value) {
  return llvm::any_of(value.uses(), [](const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (const auto* call = dyn_cast<llvm::CallBase>(user)) return call->isCallee(&use);
    if (isa<llvm::ZExtInst, llvm::SExtInst>(user)) return is_jumped_on(*user);
    return isa<llvm::SwitchInst>(user) ||
           (isa<llvm::ICmpInst>(user) &&
            isa<llvm::PHINode>(user->getOperand(1 - use.getOperandNo())) &&
            llvm::any_of(user->users(), llvm::IsaPred<llvm::BranchInst>));
  });
}

/// Whether every call that there can be passes a constant.
bool is_always_constant(const llvm::Argument& parameter) {
  const Function& function = *parameter.getParent();
  return function.hasLocalLinkage() && llvm::all_of(function.uses(), [&](const llvm::Use& use) {
           const auto* call = dyn_cast<llvm::CallBase>(use.getUser());
           if (call == nullptr || !call->isCallee(&use) || call->getCalledFunction() == nullptr)
             return false;
           const Value* argument = call->getArgOperand(parameter.getArgNo());
           return isa<llvm::Constant>(argument) || argument == &parameter;
         });
}

bool can_be_copied(const Function& function) {
  const auto is_unique = [](const Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    // Assembly may define a symbol.
    return call != nullptr && (call->cannotDuplicate() || call->isInlineAsm());
  };
  return !function.isPresplitCoroutine() &&
         llvm::none_of(function, std::mem_fn(&BasicBlock::hasAddressTaken)) &&
         llvm::none_of(llvm::instructions(function), is_unique);
}

/// In the order of the source, which the order of uses is not in every compile.
llvm::SmallVector<Constants> constants_passed_to(const Function& function) {
  std::vector<unsigned> open;
  for (const llvm::Argument& parameter : function.args()) {
    // Any other may be a secret, which must not be tested.
    const bool is_public = is_always_constant(parameter) || is_jumped_on(parameter);
    if (decides_something(parameter) && (is_public || option::unguarded))
      open.push_back(parameter.getArgNo());
  }
  llvm::SmallPtrSet<const Function*, 8> callers;
  for (const llvm::User* user : function.users()) {
    if (const auto* call = dyn_cast<llvm::CallBase>(user)) callers.insert(call->getFunction());
  }
  llvm::SmallVector<Constants> sets;
  const auto add = [&](const Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->getCalledFunction() != &function) return;
    Constants constants;
    for (const unsigned number : open) {
      Value* argument = call->getArgOperand(number);
      if (isa<llvm::ConstantInt, llvm::ConstantPointerNull, Function>(argument))
        constants[number] = llvm::cast<llvm::Constant>(argument);
    }
    if (sets.size() <= kMostVersions && !llvm::is_contained(sets, constants))
      sets.push_back(std::move(constants));
  };
  for (const Function& caller : *function.getParent()) {
    if (!open.empty() && callers.contains(&caller)) llvm::for_each(llvm::instructions(caller), add);
  }
  // LLVM needs no test for constants that all callers agree on.
  if (sets.size() == 1 && function.hasLocalLinkage() && !function.hasAddressTaken()) return {};
  llvm::erase_if(sets, std::mem_fn(&Constants::empty));
  // Of two sets that both fit, the test for the fuller one must come first.
  std::multimap<std::size_t, Constants, std::greater<>> by_size;
  for (const Constants& constants : sets) by_size.emplace(constants.size(), constants);
  return llvm::to_vector(llvm::make_second_range(by_size));
}

class Specialization final : public Steering {
 public:
  static bool is_needed(const PassContext& context) {
    const FunctionState& state = context.plan.state_of(context.function);
    return (state.watched || state.sets(kKnob)) && !is_before_link(context.plan.stage()) &&
           can_be_copied(context.function);
  }

  using Steering::Steering;

  void finish() override {
    llvm::SmallVector<Constants> sets = constants_passed_to(function_);
    sets.resize(std::min(
        {sets.size(), kMostVersions, kMostCopiedInstructions / function_.getInstructionCount()}));
    if (sets.empty()) return;
    const int wanted = value(kKnob, whole()).value_or(0);
    offer(whole(), {.knob = kKnob, .current = wanted, .for_own_copy = true});
    if (wanted == 0) return;
    BasicBlock& entry = function_.getEntryBlock();
    BasicBlock* test = entry.splitBasicBlock(after_locals(entry));
    BasicBlock* general = test->splitBasicBlock(test->begin());
    const std::vector<BasicBlock*> body(llvm::pointer_iterator(general->getIterator()),
                                        llvm::pointer_iterator(function_.end()));
    for (const Constants& constants : sets) test = add_version(*test, body, constants);
    specialized_ = true;
  }

  bool rewrote_code() const override { return specialized_; }

 private:
  static constexpr KnobId kKnob = knob::kSimplifySpecialize;

  /// The versions share the local variables, which must stay in the first block.
  static BasicBlock::iterator after_locals(BasicBlock& entry) {
    const BasicBlock::iterator rest = entry.getFirstNonPHIOrDbgOrAlloca();
    for (Instruction& each : llvm::make_early_inc_range(llvm::make_range(rest, entry.end()))) {
      const auto* local = dyn_cast<llvm::AllocaInst>(&each);
      if (local != nullptr && local->isStaticAlloca()) each.moveBefore(entry, rest);
    }
    return rest;
  }

  /// `test` is empty, and leads to `body`. Returns the block that takes its place in that.
  BasicBlock* add_version(BasicBlock& test, ArrayRef<BasicBlock*> body,
                          const Constants& constants) {
    BasicBlock* next = test.splitBasicBlock(test.getTerminator());
    test.getTerminator()->eraseFromParent();
    llvm::IRBuilder<> code(&test);
    llvm::ValueToValueMapTy copies;
    Value* fits = code.getTrue();
    for (const auto& [number, constant] : constants) {
      llvm::Argument* parameter = function_.getArg(number);
      copies[parameter] = constant;
      fits = code.CreateAnd(code.CreateICmpEQ(code.CreateFreeze(parameter), constant), fits);
    }
    llvm::SmallVector<BasicBlock*> version;
    for (const BasicBlock* block : body) {
      version.push_back(llvm::CloneBasicBlock(block, copies, "", &function_));
      copies[block] = version.back();
    }
    llvm::remapInstructionsInBlocks(version, copies);
    code.CreateCondBr(fits, version.front(), next);
    return next;
  }

  bool specialized_ = false;
};

}  // namespace

const SteeringMaker kSpecialization = make_steering<Specialization>;

}  // namespace truecost::passes
