// Runs Polly, loop interchange and unroll-and-jam on the nests that a plan names. LLVM's pipeline
// leaves them out, and its options would switch them on for the whole file. They and distribution
// get only the loops that safety/affine_nest.h has proved safe for them.
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>

#include <algorithm>

#include "passes/remark_tap.h"
#include "passes/safety/affine_nest.h"
#include "passes/steering.h"

namespace truecost::passes {
namespace {

constexpr llvm::StringLiteral kJamCount = "llvm.loop.unroll_and_jam.count";
constexpr llvm::StringLiteral kPolly = "polly";
// Polly leaves scalars in memory and its loops unrotated.
constexpr llvm::StringLiteral kAfterPolly =
    "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,"
    "instcombine<no-verify-fixpoint>,reassociate,loop-mssa(loop-instsimplify,loop-simplifycfg,licm,"
    "loop-rotate,licm,simple-loop-unswitch<nontrivial>),simplifycfg,instcombine<no-verify-fixpoint>"
    ","
    "loop(loop-idiom,indvars,loop-deletion),gvn,sccp,bdce,instcombine<no-verify-fixpoint>,adce,dse,"
    "loop-mssa(licm),simplifycfg,instcombine<no-verify-fixpoint>";

struct Nest {
  Place place;
  /// Outlives the passes that rearrange the other nests.
  llvm::WeakVH header;
  /// Some access in an innermost loop steps over rows, as in a walk down a column.
  bool strided = false;
  bool has_calls = false;
  bool user_hinted = false;
  /// Of its outermost loop, and of its innermost.
  unsigned first_level = 1;
  unsigned last_level = 1;
};

/// Whether `value` is computed from one of the loop's own induction variables by a product.
bool scales_induction(const llvm::Value* value, const llvm::Loop& loop, bool scaled, int depth) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || !loop.contains(instruction) || depth == 0) return false;
  if (llvm::isa<llvm::PHINode>(instruction)) return scaled;
  if (llvm::isa<llvm::LoadInst>(instruction)) return false;
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction);
  for (const llvm::Use& operand : instruction->operands()) {
    const bool row_index = address != nullptr && operand.getOperandNo() > 0 &&
                           address->getSourceElementType()->isArrayTy() &&
                           (operand.getOperandNo() + 1 < address->getNumOperands() ||
                            address->getResultElementType()->isArrayTy());
    const bool product = instruction->getOpcode() == llvm::Instruction::Mul ||
                         instruction->getOpcode() == llvm::Instruction::Shl;
    if (scales_induction(operand, loop, scaled || row_index || product, depth - 1)) return true;
  }
  return false;
}

void inspect(const llvm::Loop& loop, Nest& nest) {
  constexpr int kLongestAddress = 6;
  nest.last_level = std::max(nest.last_level, loop.getLoopDepth());
  // -fno-unroll-loops marks every loop, and says nothing against reordering them.
  for (const char* hint : {"vectorize.", "interleave.", "unroll_and_jam.", "distribute.",
                           "unroll.count", "unroll.full", "unroll.enable", "disable_nonforced"}) {
    nest.user_hinted |= has_loop_hint(loop, std::string("llvm.loop.") + hint);
  }
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      nest.has_calls |=
          call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call) && !call->doesNotAccessMemory();
      const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
      nest.strided |= address != nullptr && loop.isInnermost() &&
                      scales_induction(address, loop, false, kLongestAddress);
    }
  }
}

bool may_jam_some(NestProofs& proofs, const llvm::Loop& top) {
  bool found = false;
  for (const llvm::Loop* loop : top.getLoopsInPreorder()) {
    if (loop->getSubLoops().size() != 1 || !loop->getSubLoops().front()->isInnermost()) continue;
    // Some targets have the pass take any such loop in the nest, unasked.
    if (!proofs.may_jam(*loop)) return false;
    found = true;
  }
  return found;
}

bool is_proven(std::string_view knob, NestProofs& proofs, const llvm::Loop& top) {
  if (is_unguarded()) return true;
  if (knob == "nest.polly") return proofs.is_polyhedral(top);
  return knob == "nest.interchange" ? proofs.may_interchange(top) : may_jam_some(proofs, top);
}

class LoopNests final : public Steering {
 public:
  LoopNests(const Target& target, PipelineRunner run) : Steering(target, "loop-nest"), run_(run) {
    if (!state_.observed && !state_.sets("nest.interchange") &&
        !state_.sets("nest.unroll-and-jam") && !state_.sets("nest.polly")) {
      return;
    }
    for (const llvm::Loop* outermost : llvm::reverse(survey().loops())) find_nests(*outermost);
  }

  bool transform() {
    for (const Nest& nest : nests_) {
      if (state_.observed) offer_for(nest);
    }
    run_per_value("nest.interchange", 0, &LoopNests::interchange);
    run_per_value("nest.unroll-and-jam", 1, &LoopNests::unroll_and_jam);
    run_per_value("nest.polly", 0, &LoopNests::polly);
    for (const Nest& nest : nests_) {
      const auto done = outcomes_.find(nest.place.site);
      const bool fired = done != outcomes_.end();
      decide({.site = nest.place.site,
              .fired = fired,
              .summary = fired ? done->second : "left as written"});
    }
    return ran_;
  }

  void on_remark(const Remark& remark) override { fired_ |= remark.isPassed(); }

 private:
  using Chosen = std::vector<const Nest*>;
  /// Returns what it did, or nothing.
  using Pass = std::string (LoopNests::*)(const Chosen& chosen, int setting);

  void find_nests(const llvm::Loop& top) {
    if (top.isInnermost()) return;
    Nest nest{.header = top.getHeader(), .first_level = top.getLoopDepth()};
    for (const llvm::Loop* loop : top.getLoopsInPreorder()) inspect(*loop, nest);
    if (nest.has_calls || nest.user_hinted) {
      // Such as a time loop that prints, around nests that do not.
      for (const llvm::Loop* inner : top) find_nests(*inner);
      return;
    }
    nest.place = place_of(top, "nest");
    nests_.push_back(std::move(nest));
    if (proves("nest.polly", nests_.back())) return;
    for (const llvm::Loop* inner : top) find_nests(*inner);
  }

  /// For the code as it is now, which an earlier pass may have changed.
  bool proves(std::string_view knob, const Nest& nest) {
    if (!proofs_) proofs_.emplace(target_.function, target_.analyses);
    const llvm::Loop* top = top_of(nest, proofs_->loops());
    return top != nullptr && is_proven(knob, *proofs_, *top);
  }

  /// An earlier pass may have moved a nest's header inwards.
  static const llvm::Loop* top_of(const Nest& nest, const llvm::LoopInfo& loops) {
    if (nest.header == nullptr) return nullptr;
    const llvm::Loop* top = loops.getLoopFor(llvm::cast<llvm::BasicBlock>(nest.header));
    while (top != nullptr && top->getLoopDepth() > nest.first_level) top = top->getParentLoop();
    return top != nullptr && top->getLoopDepth() == nest.first_level ? top : nullptr;
  }

  static bool is_in(const llvm::Loop& loop, const Chosen& chosen, const llvm::LoopInfo& loops) {
    return llvm::any_of(chosen, [&](const Nest* nest) {
      const llvm::Loop* top = top_of(*nest, loops);
      return top != nullptr && top->contains(&loop);
    });
  }

  void offer_for(const Nest& nest) {
    // Reordering pays where the innermost loop walks against the layout, or data is used again.
    double relevance = nest.last_level - nest.first_level > 1 ? 0.4 : 0.15;
    if (nest.strided) relevance = 1;
    const auto offer_if_proven = [&](std::string_view knob, int off, double suits) {
      if (proves(knob, nest))
        offer(nest.place, {knob, value(knob, nest.place).value_or(off), suits});
    };
    if (find_llvm_option("polly") != nullptr) offer_if_proven("nest.polly", 0, relevance);
    // That pass looks at outermost loops only.
    if (nest.first_level == 1) offer_if_proven("nest.interchange", 0, nest.strided ? 1 : 0.1);
    offer_if_proven("nest.unroll-and-jam", 1, relevance);
  }

  void run_per_value(std::string_view knob, int off, Pass pass) {
    if (!state_.sets(knob)) return;
    std::map<int, Chosen> groups;
    for (const Nest& nest : nests_) {
      Place place = nest.place;
      place.hazards.unproven |= !proves(knob, nest);
      const int setting = value(knob, place).value_or(off);
      if (setting != off) groups[setting].push_back(&nest);
    }
    for (auto& [setting, nests] : groups) {
      std::erase_if(nests, [&](const Nest* nest) { return !proves(knob, *nest); });
      proofs_.reset();
      const std::string outcome = (this->*pass)(nests, setting);
      options_.restore();
      for (const Nest* nest : nests) {
        if (!outcome.empty()) outcomes_[nest->place.site] = outcome;
      }
    }
  }

  /// Returns whether a pass remarked that it changed something.
  bool run(llvm::StringRef pipeline) {
    const RemarkTap tap(target_.function.getContext(), *this);
    fired_ = false;
    ran_ |= run_(pipeline);
    return fired_;
  }

  /// These passes take every nest in the function, and Polly the code around it too, but none
  /// goes past an opaque instruction.
  bool run_on(const Chosen& chosen, llvm::StringRef pipeline) {
    llvm::LLVMContext& context = target_.function.getContext();
    llvm::InlineAsm* opaque =
        llvm::InlineAsm::get(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false), "",
                             "~{memory}", /*hasSideEffects=*/true);
    std::vector<llvm::WeakVH> fences;
    const Survey present(target_.function, false);
    const auto fence = [&](llvm::Instruction* place) {
      fences.emplace_back(llvm::IRBuilder<>(place).CreateCall(opaque));
    };
    for (const llvm::Loop* loop : present.loops().getLoopsInPreorder()) {
      if (!is_in(*loop, chosen, present.loops())) fence(loop->getHeader()->getTerminator());
    }
    for (const Nest* nest : chosen) {
      const llvm::Loop* top = top_of(*nest, present.loops());
      if (pipeline != kPolly || is_unguarded()) continue;
      fence(top->getLoopPredecessor()->getTerminator());
      fence(&*top->getExitBlock()->getFirstInsertionPt());
    }
    const bool fired = run(pipeline);
    for (const llvm::WeakVH& fence : fences) {
      if (fence != nullptr) llvm::cast<llvm::Instruction>(fence)->eraseFromParent();
    }
    target_.analyses.invalidate(target_.function, llvm::PreservedAnalyses::none());
    return fired;
  }

  std::string interchange(const Chosen& chosen, int setting) {
    // LLVM's x86 target states no line size, and without one the pass never expects a gain.
    options_.set("cache-line-size", "64");
    if (setting == 2) options_.set("loop-interchange-profitabilities", "ignore");
    return run_on(chosen, "loop(loop-interchange)") ? "interchanged" : "";
  }

  std::string unroll_and_jam(const Chosen& chosen, int count) {
    llvm::Type* number = llvm::Type::getInt32Ty(target_.function.getContext());
    const Survey before(target_.function, false);
    for (llvm::Loop* loop : before.loops().getLoopsInPreorder()) {
      if (loop->getSubLoops().size() == 1 && loop->getSubLoops().front()->isInnermost() &&
          is_in(*loop, chosen, before.loops())) {
        add_loop_hint(*loop, kJamCount, llvm::ConstantInt::get(number, count));
        add_loop_hint(*loop, kOurHint, llvm::ConstantInt::get(number, 1));
      }
    }
    const bool fired = run_on(chosen, "loop(loop-unroll-and-jam)");
    // LLVM warns of a request that is left over, taking it for the user's.
    const Survey after(target_.function, false);
    for (llvm::Loop* loop : after.loops().getLoopsInPreorder()) {
      if (has_loop_hint(*loop, kOurHint)) remove_loop_hint(*loop, kJamCount);
    }
    if (!fired) return "";
    run("early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)");
    return "unrolled and jammed by " + std::to_string(count);
  }

  std::string polly(const Chosen& chosen, int tile_size) {
    const bool tiled = tile_size > 1;
    options_.set("polly-tiling", tiled ? "1" : "0");
    if (tiled) options_.set("polly-default-tile-size", std::to_string(tile_size));
    if (!is_unguarded()) {
      // Its recipe for matrix products puts megabytes on the stack.
      options_.set("polly-pattern-matching-based-opts", "0");
      // Where it splits a block into statements, it can put a store before a load that came first.
      options_.set("polly-stmt-granularity", "bb");
    }
    run_on(chosen, kPolly);
    const bool fired = target_.function.hasFnAttribute("polly-optimized");
    if (!fired) return "";
    run(kAfterPolly);
    return tiled ? "Polly, tiles of " + std::to_string(tile_size) : "Polly, no tiles";
  }

  static constexpr llvm::StringLiteral kOurHint = "truecost.jam";

  PipelineRunner run_;
  std::vector<Nest> nests_;
  std::optional<NestProofs> proofs_;
  std::map<std::string, std::string> outcomes_;
  bool ran_ = false;
  bool fired_ = false;
};

class Distribution final : public Steering {
 public:
  explicit Distribution(const Target& target) : Steering(target, "loop-nest") {
    if (!state_.sets(kKnob) || user_gave(find_knob(kKnob)->llvm_option)) return;
    NestProofs proofs(target.function, target.analyses);
    for (llvm::Loop* loop : proofs.loops().getLoopsInPreorder()) {
      if (!loop->isInnermost() || has_loop_hint(*loop, kHint)) continue;
      Place place = whole();
      place.hazards.unproven |= !proofs.may_distribute(*loop);
      if (value(kKnob, place) == 1) {
        options_.set(find_knob(kKnob)->llvm_option, "1");
        continue;
      }
      add_loop_hint(*loop, kHint, llvm::ConstantInt::getFalse(target.function.getContext()));
    }
  }

  void on_remark(const Remark& remark) override {
    if (remark.isPassed()) decide({.fired = true, .summary = "distributed a loop"});
  }

 private:
  static constexpr std::string_view kKnob = "nest.distribute";
  static constexpr llvm::StringLiteral kHint = "llvm.loop.distribute.enable";
};

}  // namespace

std::unique_ptr<Steering> steer_distribution(const Target& target) {
  return std::make_unique<Distribution>(target);
}

bool transform_nests(const Target& target, PipelineRunner run) {
  return LoopNests(target, run).transform();
}

}  // namespace truecost::passes
