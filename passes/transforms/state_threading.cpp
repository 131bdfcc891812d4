// Lets each state of a state machine jump straight to the next.
//
// LLVM's own pass for this, DFA jump threading, is off, and has miscompiled. This one only copies
// blocks: each place that sets the state to a constant gets a copy of the way from there to the
// switch. The values that those blocks share go through the stack meanwhile, so a copy is right
// whatever was concluded about the state. LLVM's ordinary passes then find each copy's switch to be
// constant.
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "passes/safety/masks.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

/// Blocks that run one after the other. The last ends in the switch.
using Way = std::vector<BasicBlock*>;

// In instructions, for one way and for all the copies of a function.
constexpr std::size_t kLongestWay = 80;
constexpr std::size_t kMostThreadedCode = 4000;

std::size_t length_of(const Way& way) {
  std::size_t length = 0;
  for (const BasicBlock* block : way) length += block->size();
  return length;
}

bool ends_plainly(const BasicBlock& block) {
  return isa<llvm::BranchInst, llvm::SwitchInst>(block.getTerminator());
}

bool can_copy(const BasicBlock& block) {
  const auto is_unique = [](const Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    const auto* phi = dyn_cast<llvm::PHINode>(&instruction);
    const auto ends_block = [](const Value* value) {
      return isa<llvm::InvokeInst, llvm::CallBrInst>(value);
    };
    return isa<llvm::AllocaInst, llvm::NoAliasScopeDeclInst>(instruction) ||
           instruction.getType()->isTokenTy() ||
           (call != nullptr && (call->cannotDuplicate() || call->isConvergent())) ||
           (phi != nullptr && llvm::any_of(phi->operand_values(), ends_block));
  };
  return ends_plainly(block) && !block.isEHPad() && llvm::none_of(block, is_unique);
}

/// `way`, with the blocks from `first` to `last` before it. Empty unless they form a short line.
Way prefixed(Way way, const BasicBlock* first, BasicBlock* last) {
  for (BasicBlock* block = last; block != nullptr; block = block->getUniquePredecessor()) {
    if (llvm::is_contained(way, block) || !can_copy(*block)) break;
    way.insert(way.begin(), block);
    if (length_of(way) > kLongestWay) break;
    if (block == first) return way;
  }
  return {};
}

/// An edge on which the state gets a value that is no further phi.
struct Arrival {
  BasicBlock* from;
  llvm::PHINode* phi;
  Way way;

  Value* state() const { return phi->getIncomingValueForBlock(from); }
};

void add_arrivals(Value* state, BasicBlock* last, const Way& rest, std::vector<Arrival>& all) {
  constexpr std::size_t kMostArrivals = 400;
  auto* phi = dyn_cast<llvm::PHINode>(state);
  const Way way = phi == nullptr ? Way() : prefixed(rest, phi->getParent(), last);
  if (way.empty()) return;
  for (BasicBlock* from : llvm::SetVector<BasicBlock*>(phi->block_begin(), phi->block_end())) {
    if (!ends_plainly(*from) || all.size() >= kMostArrivals) continue;
    const std::size_t before = all.size();
    add_arrivals(phi->getIncomingValueForBlock(from), from, way, all);
    if (all.size() == before) all.push_back({.from = from, .phi = phi, .way = way});
  }
}

std::vector<Arrival> arrivals_at(llvm::SwitchInst& dispatch) {
  Value* state = dispatch.getCondition();
  if (isa<llvm::CastInst>(state)) state = llvm::cast<Instruction>(state)->getOperand(0);
  std::vector<Arrival> all;
  add_arrivals(state, dispatch.getParent(), {}, all);
  return all;
}

/// Whether it is a constant, or the source's own choice of which one side is.
bool may_be_known(const Value* state) {
  const auto* choice = dyn_cast<llvm::SelectInst>(state);
  if (choice == nullptr) return isa<llvm::ConstantInt>(state);
  return !is_from_mask(*choice) && (isa<llvm::ConstantInt>(choice->getTrueValue()) ||
                                    isa<llvm::ConstantInt>(choice->getFalseValue()));
}

/// Replaces the edge by a branch with one edge for each side of the choice.
void branch_instead(const Arrival& arrival, llvm::SelectInst& choice) {
  BasicBlock* join = arrival.phi->getParent();
  BasicBlock* test = llvm::SplitBlockPredecessors(join, {arrival.from}, "");
  BasicBlock* other = BasicBlock::Create(join->getContext(), "", join->getParent(), join);
  llvm::BranchInst::Create(join, other);
  for (llvm::PHINode& phi : join->phis())
    phi.addIncoming(phi.getIncomingValueForBlock(test), other);
  arrival.phi->setIncomingValueForBlock(test, choice.getTrueValue());
  arrival.phi->setIncomingValueForBlock(other, choice.getFalseValue());
  test->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> code(test);
  code.CreateCondBr(code.CreateFreeze(choice.getCondition()), join, other)
      ->copyMetadata(choice, {llvm::LLVMContext::MD_prof, llvm::LLVMContext::MD_dbg});
}

/// Afterwards each way to set the state is an edge of its own, with a constant where it has one.
void expose_states(llvm::SwitchInst& dispatch) {
  llvm::SetVector<BasicBlock*> arms(llvm::succ_begin(&dispatch), llvm::succ_end(&dispatch));
  for (BasicBlock* arm : arms) {
    if (arm->getUniquePredecessor() == nullptr)
      llvm::SplitBlockPredecessors(arm, {dispatch.getParent()}, "");
  }
  // A state that stays as it is.
  llvm::DominatorTree dominators(*dispatch.getFunction());
  for (const auto& each : dispatch.cases()) {
    if (dispatch.findCaseDest(each.getCaseSuccessor()) == nullptr) continue;
    llvm::replaceDominatedUsesWith(dispatch.getCondition(), each.getCaseValue(), dominators,
                                   {dispatch.getParent(), each.getCaseSuccessor()});
  }
  constexpr int kDeepestChoice = 6;
  for (int depth = 0; depth < kDeepestChoice; ++depth) {
    std::set<std::pair<BasicBlock*, BasicBlock*>> replaced;
    for (const Arrival& arrival : arrivals_at(dispatch)) {
      if (!replaced.emplace(arrival.from, arrival.phi->getParent()).second) continue;
      auto* choice = dyn_cast<llvm::SelectInst>(arrival.state());
      if (choice != nullptr && may_be_known(choice)) branch_instead(arrival, *choice);
    }
  }
}

/// Afterwards no phi and no other block uses one of its values.
void demote(BasicBlock& block) {
  llvm::SmallVector<Instruction*> shared;
  for (Instruction& instruction : block) {
    const auto is_elsewhere = [&](const llvm::User* user) {
      return isa<llvm::PHINode>(user) || llvm::cast<Instruction>(user)->getParent() != &block;
    };
    if (llvm::any_of(instruction.users(), is_elsewhere)) shared.push_back(&instruction);
  }
  for (Instruction* instruction : shared) llvm::DemoteRegToStack(*instruction);
}

/// Returns the copy's first block.
BasicBlock* copy_way(const Way& way) {
  BasicBlock* copy = nullptr;
  const BasicBlock* next = nullptr;
  for (BasicBlock* block : llvm::reverse(way)) {
    llvm::ValueToValueMapTy values;
    BasicBlock* next_copy = copy;
    copy = llvm::CloneBasicBlock(block, values, "", block->getParent());
    llvm::remapInstructionsInBlocks({copy}, values);
    Instruction* end = copy->getTerminator();
    end->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
    for (unsigned side = 0; side < end->getNumSuccessors(); ++side) {
      if (end->getSuccessor(side) == next) end->setSuccessor(side, next_copy);
      for (llvm::PHINode& phi : end->getSuccessor(side)->phis()) {
        Value* original = phi.getIncomingValueForBlock(block);
        Value* copied = values.lookup(original);
        phi.addIncoming(copied == nullptr ? original : copied, copy);
      }
    }
    next = block;
  }
  return copy;
}

class StateThreading final : public Steering {
 public:
  explicit StateThreading(const PassContext& context) : Steering(context), host_(context.host) {}

  void finish() override {
    if (!state_.watched && !state_.sets(kKnob)) return;
    std::vector<llvm::SwitchInst*> machines;
    CodeArea loops = weightless();
    for (BasicBlock& block : function_) {
      auto* dispatch = dyn_cast<llvm::SwitchInst>(block.getTerminator());
      if (dispatch == nullptr || !is_state_machine(*dispatch)) continue;
      machines.push_back(dispatch);
      loops.weight += weights().share_around(block);
    }
    if (machines.empty()) return;
    offer_beside_llvms(kKnob, loops);
    if (value(kKnob, loops) != 1) return;
    for (llvm::SwitchInst* dispatch : machines) thread(*dispatch);
    ran_ = host_.run("mem2reg,instsimplify,simplifycfg,instcombine<no-verify-fixpoint>", function_);
  }

  bool rewrote_code() const override { return ran_; }

 private:
  static constexpr KnobId kKnob = knob::kSimplifyThreadStates;

  bool is_state_machine(llvm::SwitchInst& dispatch) {
    const Loop* loop = weights().loops().getLoopFor(dispatch.getParent());
    // LLVM warns of a pragma whose loop is gone.
    if (loop == nullptr || has_loop_hint(*loop, "llvm.loop.vectorize.", "llvm.loop.unroll.enable",
                                         "llvm.loop.unroll.count", "llvm.loop.unroll.full"))
      return false;
    return llvm::count_if(arrivals_at(dispatch), [&](const Arrival& arrival) {
             return loop->contains(arrival.from) && may_be_known(arrival.state());
           }) > 1;
  }

  void thread(llvm::SwitchInst& dispatch) {
    expose_states(dispatch);
    llvm::MapVector<std::pair<Way, Value*>, std::vector<BasicBlock*>,
                    std::map<std::pair<Way, Value*>, unsigned>>
        groups;
    llvm::SetVector<BasicBlock*> blocks;
    for (const Arrival& arrival : arrivals_at(dispatch)) {
      if (!isa<llvm::ConstantInt>(arrival.state())) continue;
      groups[{arrival.way, arrival.state()}].push_back(arrival.from);
      insert_all(blocks, arrival.way);
    }
    for (BasicBlock* block : blocks) demote(*block);
    for (BasicBlock* block : blocks) {
      while (auto* phi = dyn_cast<llvm::PHINode>(&block->front())) llvm::DemotePHIToStack(phi);
    }
    for (const auto& [key, sources] : groups) {
      const Way& way = key.first;
      copied_ += length_of(way);
      if (copied_ > kMostThreadedCode) return;
      BasicBlock* copy = copy_way(way);
      for (BasicBlock* from : sources)
        from->getTerminator()->replaceSuccessorWith(way.front(), copy);
    }
  }

  const Host& host_;
  std::size_t copied_ = 0;
  bool ran_ = false;
};

}  // namespace

const SteeringMaker kStateThreading = make_steering<StateThreading>;

}  // namespace truecost::passes
