// Runs Polly, loop interchange and unroll-and-jam on the nests that a plan names. LLVM's pipeline
// leaves them out, and its options would switch them on for the whole file. They get only
// the loops that safety/affine_nest.h has proved safe for them.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>

#include <algorithm>

#include "passes/safety/affine_nest.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kJamCount = "llvm.loop.unroll_and_jam.count";
constexpr StringLiteral kPolly = "polly";
// Polly leaves scalars in memory and its loops unrotated.
constexpr StringLiteral kAfterPolly =
    "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,"
    "instcombine<no-verify-fixpoint>,reassociate,loop-mssa(loop-instsimplify,loop-simplifycfg,licm,"
    "loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg,instcombine<no-verify-fixpoint>"
    ","
    "loop(loop-idiom,indvars,loop-deletion),gvn,sccp,bdce,instcombine<no-verify-fixpoint>,adce,dse,"
    "loop-mssa(licm),simplifycfg,instcombine<no-verify-fixpoint>";

struct Nest {
  CodeArea area;
  /// Outlives the passes that rearrange the other nests.
  llvm::WeakVH header;
  /// Some access in an innermost loop steps over rows, as in a walk down a column.
  bool strided = false;
  bool has_calls = false;
  bool user_hinted = false;
  /// Of its outermost loop, and of its innermost.
  unsigned first_level = 1;
  unsigned last_level = 1;
  /// What the last pass to change it did.
  std::string outcome;
};

/// Whether `value` is computed from one of the loop's own induction variables by a product.
bool scales_induction(const Value* value, const Loop& loop, bool scaled, int depth) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || !loop.contains(instruction) || depth == 0) return false;
  if (isa<llvm::PHINode>(instruction)) return scaled;
  if (isa<llvm::LoadInst>(instruction)) return false;
  const auto* address = dyn_cast<llvm::GetElementPtrInst>(instruction);
  for (const llvm::Use& operand : instruction->operands()) {
    const bool row_index = address != nullptr && operand.getOperandNo() > 0 &&
                           address->getSourceElementType()->isArrayTy() &&
                           (operand.getOperandNo() + 1 < address->getNumOperands() ||
                            address->getResultElementType()->isArrayTy());
    const bool product = instruction->getOpcode() == Instruction::Mul ||
                         instruction->getOpcode() == Instruction::Shl;
    if (scales_induction(operand, loop, scaled || row_index || product, depth - 1)) return true;
  }
  return false;
}

void inspect(const Loop& loop, Nest& nest) {
  constexpr int kLongestAddress = 6;
  nest.last_level = std::max(nest.last_level, loop.getLoopDepth());
  // -fno-unroll-loops marks every loop, and says nothing against reordering them.
  nest.user_hinted |= has_loop_hint(loop, "llvm.loop.vectorize.", "llvm.loop.interleave.",
                                    "llvm.loop.unroll_and_jam.", "llvm.loop.distribute.",
                                    "llvm.loop.unroll.count", "llvm.loop.unroll.full",
                                    "llvm.loop.unroll.enable", "llvm.loop.disable_nonforced");
  for (const Instruction* instruction : instructions_in(loop)) {
    const auto* call = dyn_cast<llvm::CallBase>(instruction);
    nest.has_calls |=
        call != nullptr && !isa<llvm::IntrinsicInst>(call) && !call->doesNotAccessMemory();
    const Value* address = llvm::getLoadStorePointerOperand(instruction);
    nest.strided |= address != nullptr && loop.isInnermost() &&
                    scales_induction(address, loop, false, kLongestAddress);
  }
}

bool may_jam_some(NestProofs& proofs, const Loop& top) {
  bool found = false;
  for (const Loop* loop : top.getLoopsInPreorder()) {
    if (loop->getSubLoops().size() != 1 || !loop->getSubLoops().front()->isInnermost()) continue;
    // Some targets have the pass take any such loop in the nest, unasked.
    if (!proofs.may_jam(*loop)) return false;
    found = true;
  }
  return found;
}

bool is_proven(KnobId knob, NestProofs& proofs, const Loop& top) {
  if (option::unguarded) return true;
  if (knob == knob::kNestPolly) return proofs.is_polyhedral(top);
  return knob == knob::kNestInterchange ? proofs.may_interchange(top) : may_jam_some(proofs, top);
}

class LoopNests final : public Steering {
 public:
  explicit LoopNests(const PassContext& context) : Steering(context), host_(context.host) {
    if (!state_.observed && !state_.sets(knob::kNestInterchange) &&
        !state_.sets(knob::kNestUnrollAndJam) && !state_.sets(knob::kNestPolly)) {
      return;
    }
    for (const Loop* outermost : llvm::reverse(weights().loops())) find_nests(*outermost);
  }

  void finish() override {
    for (const Nest& nest : nests_) {
      if (state_.observed) offer_for(nest);
    }
    run_per_value(knob::kNestInterchange, 0, &LoopNests::interchange);
    run_per_value(knob::kNestUnrollAndJam, 1, &LoopNests::unroll_and_jam);
    run_per_value(knob::kNestPolly, 0, &LoopNests::polly);
    for (const Nest& nest : nests_) {
      const bool fired = !nest.outcome.empty();
      decide({.site = nest.area.site,
              .fired = fired,
              .summary = fired ? nest.outcome : "left as written"});
    }
  }

  bool rewrote_code() const override { return ran_; }
  bool wants_remarks() override { return true; }
  void on_remark(const Remark& remark) override {
    if (remark.isPassed()) changed_blocks_.push_back(remark_block(remark));
  }

 private:
  using Chosen = std::vector<Nest*>;
  using Pass = void (LoopNests::*)(const Chosen& chosen, int setting);

  void find_nests(const Loop& top) {
    if (top.isInnermost()) return;
    Nest nest{.header = top.getHeader(), .first_level = top.getLoopDepth()};
    for (const Loop* loop : top.getLoopsInPreorder()) inspect(*loop, nest);
    if (nest.has_calls || nest.user_hinted) {
      // Such as a time loop that prints, around nests that do not.
      for (const Loop* inner : top) find_nests(*inner);
      return;
    }
    nest.area = area_of(top, "nest");
    nests_.push_back(std::move(nest));
    if (proves(knob::kNestPolly, nests_.back())) return;
    for (const Loop* inner : top) find_nests(*inner);
  }

  /// For the code as it is now, which an earlier pass may have changed.
  bool proves(KnobId knob, const Nest& nest) {
    if (!proofs_) proofs_.emplace(function_, analyses_);
    const Loop* top = top_of(nest, proofs_->loops());
    return top != nullptr && is_proven(knob, *proofs_, *top);
  }

  /// An earlier pass may have moved a nest's header inwards.
  static const Loop* top_of(const Nest& nest, const llvm::LoopInfo& loops) {
    if (nest.header == nullptr) return nullptr;
    const Loop* top = loops.getLoopFor(llvm::cast<BasicBlock>(nest.header));
    while (top != nullptr && top->getLoopDepth() > nest.first_level) top = top->getParentLoop();
    return top != nullptr && top->getLoopDepth() == nest.first_level ? top : nullptr;
  }

  static bool is_in(const Loop& loop, const Chosen& chosen, const llvm::LoopInfo& loops) {
    return llvm::any_of(chosen, [&](const Nest* nest) {
      const Loop* top = top_of(*nest, loops);
      return top != nullptr && top->contains(&loop);
    });
  }

  void offer_for(const Nest& nest) {
    // Reordering pays where the innermost loop walks against the layout, or data is used again.
    double relevance = nest.last_level - nest.first_level > 1 ? 0.4 : 0.15;
    if (nest.strided) relevance = 1;
    const auto offer_if_proven = [&](KnobId knob, int off, double suits) {
      if (proves(knob, nest)) offer(nest.area, {knob, value(knob, nest.area).value_or(off), suits});
    };
    offer_if_proven(knob::kNestPolly, 0, relevance);
    // That pass looks at outermost loops only.
    if (nest.first_level == 1) offer_if_proven(knob::kNestInterchange, 0, nest.strided ? 1 : 0.1);
    offer_if_proven(knob::kNestUnrollAndJam, 1, relevance);
  }

  void run_per_value(KnobId knob, int off, Pass pass) {
    if (!state_.sets(knob)) return;
    std::map<int, Chosen> groups;
    for (Nest& nest : nests_) {
      CodeArea area = nest.area;
      area.hazards.unproven |= !proves(knob, nest);
      const int setting = value(knob, area).value_or(off);
      if (setting != off) groups[setting].push_back(&nest);
    }
    for (auto& [setting, nests] : groups) {
      std::erase_if(nests, [&](const Nest* nest) { return !proves(knob, *nest); });
      proofs_.reset();
      (this->*pass)(nests, setting);
      options_.restore();
    }
  }

  void run(StringRef pipeline) {
    const DiagnosticTap tap(function_.getContext(), DiagnosticTap::kAsUsual, this);
    changed_blocks_.clear();
    ran_ |= host_.run(pipeline, function_);
  }

  /// These passes take every nest in the function, and Polly the code around it too, but none
  /// goes past an opaque instruction. The nests that they say they changed get `outcome`.
  void run_on(const Chosen& chosen, StringRef pipeline, const std::string& outcome = "") {
    llvm::LLVMContext& context = function_.getContext();
    llvm::InlineAsm* opaque =
        llvm::InlineAsm::get(llvm::FunctionType::get(Type::getVoidTy(context), false), "",
                             "~{memory}", /*hasSideEffects=*/true);
    std::vector<llvm::WeakVH> fences;
    const LoopWeights present(function_, false);
    const auto fence = [&](Instruction* before) {
      fences.emplace_back(llvm::IRBuilder<>(before).CreateCall(opaque));
    };
    for (const Loop* loop : present.loops().getLoopsInPreorder()) {
      if (!is_in(*loop, chosen, present.loops())) fence(loop->getHeader()->getTerminator());
    }
    std::vector<const Loop*> tops;
    for (const Nest* nest : chosen) {
      const Loop* top = tops.emplace_back(top_of(*nest, present.loops()));
      if (pipeline != kPolly || option::unguarded) continue;
      fence(top->getLoopPredecessor()->getTerminator());
      fence(&*top->getExitBlock()->getFirstInsertionPt());
    }
    run(pipeline);
    for (const auto [nest, top] : llvm::zip_equal(chosen, tops)) {
      const auto is_inside = [&](const BasicBlock* block) { return top->contains(block); };
      if (llvm::any_of(changed_blocks_, is_inside)) nest->outcome = outcome;
    }
    for (const llvm::WeakVH& fence : fences) {
      if (fence != nullptr) llvm::cast<Instruction>(fence)->eraseFromParent();
    }
    analyses_.invalidate(function_, llvm::PreservedAnalyses::none());
  }

  void interchange(const Chosen& chosen, int setting) {
    // LLVM's x86 target states no line size, and without one the pass never expects a gain.
    options_.set("cache-line-size", "64");
    if (setting == 2) options_.set("loop-interchange-profitabilities", "ignore");
    run_on(chosen, "loop(loop-interchange)", "interchanged");
  }

  void unroll_and_jam(const Chosen& chosen, int count) {
    const LoopWeights before(function_, false);
    for (Loop* loop : before.loops().getLoopsInPreorder()) {
      if (loop->getSubLoops().size() == 1 && loop->getSubLoops().front()->isInnermost() &&
          is_in(*loop, chosen, before.loops())) {
        add_loop_hint(*loop, kJamCount, count);
        add_loop_hint(*loop, kOurHint, 1);
      }
    }
    run_on(chosen, "loop(loop-unroll-and-jam)", "unrolled and jammed by " + std::to_string(count));
    // LLVM warns of a request that is left over, taking it for the user's.
    const LoopWeights after(function_, false);
    for (Loop* loop : after.loops().getLoopsInPreorder()) {
      if (has_loop_hint(*loop, kOurHint)) remove_loop_hint(*loop, kJamCount);
    }
    if (changed_blocks_.empty()) return;
    run("early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)");
  }

  void polly(const Chosen& chosen, int tile_size) {
    const bool tiled = tile_size > 1;
    options_.set("polly-tiling", tiled ? "1" : "0");
    if (tiled) options_.set("polly-default-tile-size", std::to_string(tile_size));
    if (!option::unguarded) {
      // Its recipe for matrix products puts megabytes on the stack.
      options_.set("polly-pattern-matching-based-opts", "0");
      // Where it splits a block into statements, it can put a store before a load that came first.
      options_.set("polly-stmt-granularity", "bb");
    }
    run_on(chosen, kPolly);
    if (!function_.hasFnAttribute("polly-optimized")) return;
    // Polly makes no remark. It keeps the loops that it rewrote as a fallback, marked as scalar.
    const auto is_fallback = [](auto* loop) {
      return has_loop_hint(*loop, "llvm.loop.vectorize.");
    };
    const LoopWeights after(function_, false);
    for (Nest* nest : chosen) {
      const Loop* top = top_of(*nest, after.loops());
      if (top != nullptr && llvm::none_of(top->getLoopsInPreorder(), is_fallback)) continue;
      nest->outcome = tiled ? "Polly, tiles of " + std::to_string(tile_size) : "Polly, no tiles";
    }
    run(kAfterPolly);
  }

  static constexpr StringLiteral kOurHint = "truecost.jam";

  const Host& host_;
  std::vector<Nest> nests_;
  std::optional<NestProofs> proofs_;
  /// Those that the last passes said they changed, which may have been deleted since.
  std::vector<const BasicBlock*> changed_blocks_;
  bool ran_ = false;
};

}  // namespace

const SteeringMaker kLoopNests = make_steering<LoopNests>;

}  // namespace truecost::passes
