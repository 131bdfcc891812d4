// Steers the loop vectorizer: loop metadata for one loop, TTI and options for a function.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <utility>

#include "passes/safety/affine_nest.h"
#include "passes/steering.h"

namespace truecost::passes {
namespace {

constexpr llvm::StringLiteral kPreferredWidth = "prefer-vector-width";
constexpr std::string_view kRegisterBits = "vectorize.register-bits";

int widest_x86_vector(const llvm::Function& function) {
  if (has_x86_feature(function, "+avx512f")) return 512;
  return has_x86_feature(function, "+avx") ? 256 : 128;
}

struct Candidate {
  Place place;
  bool early_exit = false;
  bool user_hinted = false;
  /// Bits in the narrowest and the widest value that it loads or stores.
  int narrowest = 64;
  int widest = 8;
  bool conditional = false;
  /// Known only where it is observed.
  bool distributable = false;
  /// The block before it, which the vectorizer keeps.
  const llvm::BasicBlock* entry = nullptr;

  int width = 1;
  int interleave = 1;
  /// It can be vectorized, and the costs decided.
  bool legal = false;
  /// The name and text of the remark that says why it cannot.
  std::string obstacle;
  std::string reason;

  std::string_view width_knob() const {
    return early_exit ? "early-exit.width" : "vectorize.width";
  }
  std::string_view interleave_knob() const {
    return early_exit ? "early-exit.interleave" : "vectorize.interleave";
  }
};

Candidate describe(const llvm::Loop& loop, Place place) {
  Candidate candidate{.place = std::move(place),
                      .early_exit = loop.getExitingBlock() == nullptr,
                      .user_hinted = has_loop_hint(loop, "llvm.loop.vectorize.") ||
                                     has_loop_hint(loop, "llvm.loop.interleave.") ||
                                     has_loop_hint(loop, "llvm.loop.disable_nonforced"),
                      .conditional = loop.getNumBlocks() > 1,
                      .entry = loop.getLoopPredecessor()};
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) continue;
      const auto bits =
          static_cast<int>(llvm::getLoadStoreType(&instruction)->getScalarSizeInBits());
      if (bits == 0) continue;
      candidate.narrowest = std::min(candidate.narrowest, std::max(bits, 8));
      candidate.widest = std::max(candidate.widest, bits);
    }
  }
  return candidate;
}

class LoopVectorizer final : public Steering {
 public:
  explicit LoopVectorizer(const Target& target) : Steering(target, "loop-vectorize") {
    threshold_ = value("vectorize.threshold", whole());
    apply_option("vectorize.min-trip-count");
    apply_option("vectorize.runtime-checks");
    std::optional<NestProofs> proofs;
    if (state_.observed) proofs.emplace(target.function, target.analyses);
    for (llvm::Loop* loop : survey().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost()) continue;
      for (const llvm::BasicBlock* block : loop->blocks()) loop_of_[block] = candidates_.size();
      Candidate& candidate = candidates_.emplace_back(describe(*loop, place_of(*loop)));
      candidate.distributable =
          proofs && proofs->may_distribute(*proofs->loops().getLoopFor(loop->getHeader()));
      if (!candidate.user_hinted) add_hints(*loop, candidate);
    }
  }

  llvm::InstructionCost cost(const CostQuery& query, llvm::InstructionCost cost) override {
    cost = scaled(query, cost);
    return threshold_ && query.type->isVectorTy() ? (cost * *threshold_ + 50) / 100 : cost;
  }

  int setting(std::string_view knob, int llvm_value) override {
    if (!knob.starts_with("vectorize.")) {
      register_bits_ = llvm_value;
      return llvm_value;
    }
    return consulted_[knob] = value(knob, whole()).value_or(llvm_value);
  }

  bool wants_remarks() const override { return state_.observed || hinted_; }

  // LLVM explains itself unasked where a loop has a width, taking that for the user's request.
  bool caused(const Remark& remark) const override {
    const auto* analysis = llvm::dyn_cast<llvm::OptimizationRemarkAnalysis>(&remark);
    const auto loop = loop_of_.find(remark_block(remark));
    return analysis != nullptr && analysis->shouldAlwaysPrint() &&
           (loop == loop_of_.end() || !candidates_[loop->second].user_hinted);
  }

  void on_remark(const Remark& remark) override {
    const auto loop = loop_of_.find(remark_block(remark));
    if (loop == loop_of_.end()) return;
    Candidate& candidate = candidates_[loop->second];
    const llvm::StringRef name = remark.getRemarkName();
    if (name == "Vectorized" || name == "Interleaved") {
      candidate.legal = true;
      llvm::StringRef width = remark_text(remark, "VectorizationFactor");
      width.consume_front("vscale x ");
      if (width.getAsInteger(10, candidate.width)) candidate.width = 1;
      candidate.interleave = remark_number(remark, "InterleaveCount").value_or(1);
    } else if (name == "VectorizationNotBeneficial" || name == "AllDisabled") {
      candidate.legal = true;
    } else if (candidate.obstacle.empty() && remark.isAnalysis()) {
      const std::string message = remark.getMsg();
      llvm::StringRef reason = message;
      if (!reason.consume_front("loop not vectorized: ")) return;
      candidate.obstacle = name;
      candidate.reason = reason.take_until([](char c) { return c == '.' || c == '\n'; });
    }
  }

  void finish() override {
    if (!state_.observed) return;
    Place vectorized = whole();
    Place declined = whole();
    vectorized.weight = declined.weight = 0;
    const EntryCosts costs = state_.watched ? costs_by_entry() : EntryCosts();
    for (const Candidate& candidate : candidates_) {
      record(candidate, costs);
      if (candidate.user_hinted) continue;
      offer_for_obstacle(candidate);
      if (!candidate.legal) continue;
      offer_for_loop(candidate);
      if (candidate.early_exit) continue;
      (candidate.width > 1 ? vectorized : declined).weight += candidate.place.weight;
    }
    offer_for_function(vectorized, declined);
  }

 private:
  using EntryCosts = llvm::DenseMap<const llvm::BasicBlock*, Prices>;

  // LLVM keeps its own estimate to itself, so this asks its tables about the loops that it made. Of
  // those after one entry, the first is the main loop and the others are remainders.
  EntryCosts costs_by_entry() const {
    llvm::DenseSet<const llvm::BasicBlock*> entries;
    for (const Candidate& candidate : candidates_) entries.insert(candidate.entry);
    const auto& tables = target_.analyses.getResult<llvm::TargetIRAnalysis>(target_.function);
    const llvm::DominatorTree dominators(target_.function);
    const llvm::LoopInfo loops(dominators);
    EntryCosts costs;
    for (const llvm::BasicBlock& header : target_.function) {
      const llvm::Loop* loop = loops.getLoopFor(&header);
      if (loop == nullptr || loop->getHeader() != &header || !loop->isInnermost()) continue;
      const llvm::DomTreeNode* above = dominators.getNode(&header)->getIDom();
      while (above != nullptr && !entries.contains(above->getBlock())) above = above->getIDom();
      if (above == nullptr || costs.contains(above->getBlock())) continue;
      costs[above->getBlock()].add(*loop, dominators, tables);
    }
    return costs;
  }

  // Never llvm.loop.vectorize.enable: where that fails, -Werror ends the compile.
  void add_hints(llvm::Loop& loop, const Candidate& candidate) {
    llvm::LLVMContext& context = target_.function.getContext();
    const auto add = [&](std::string_view knob, llvm::StringRef hint, unsigned bits) {
      const std::optional<int> wanted = value(knob, candidate.place);
      if (!wanted) return;
      add_loop_hint(loop, hint, llvm::ConstantInt::get(context, llvm::APInt(bits, *wanted)));
      hinted_ = true;
    };
    add(candidate.width_knob(), "llvm.loop.vectorize.width", 32);
    add(candidate.interleave_knob(), "llvm.loop.interleave.count", 32);
    if (!candidate.early_exit) {
      add("vectorize.fold-tail", "llvm.loop.vectorize.predicate.enable", 1);
    }
  }

  void record(const Candidate& candidate, const EntryCosts& costs) {
    std::string summary = candidate.reason.empty() ? "not vectorized" : candidate.reason;
    if (candidate.legal) {
      summary = llvm::formatv("width {0}, interleave {1}", candidate.width, candidate.interleave);
    }
    Prices prices = costs.lookup(candidate.entry);
    prices.divide(candidate.width * candidate.interleave);
    decide({.transform = candidate.early_exit ? "early-exit" : "loop-vectorize",
            .site = candidate.place.site,
            .fired = candidate.width > 1,
            .summary = std::move(summary),
            .predicted_cost = prices.items().empty() ? std::nullopt : std::optional(prices.total()),
            .width = candidate.legal ? candidate.width : 0,
            .prices = std::move(prices)});
  }

  std::vector<int> widths_to_try(const Candidate& candidate) const {
    const int full = register_bits_ / candidate.narrowest;
    const int usual = register_bits_ / candidate.widest;
    if (candidate.width == 1) return {usual, usual / 2, full};
    // LLVM sizes vectors by the widest type, which leaves narrow loads short.
    if (full > candidate.width) return {full, full / 2, 1, candidate.width / 2};
    return {candidate.width * 2, candidate.width / 2, 1};
  }

  void offer_for_loop(const Candidate& candidate) {
    const bool vector = candidate.width > 1;
    const bool short_loads = vector && candidate.width * candidate.narrowest < register_bits_;
    const bool ordinary = vector && !short_loads && !candidate.conditional;
    offer(candidate.place, {.knob = candidate.width_knob(),
                            .current = candidate.width,
                            .relevance = ordinary ? 0.7 : 1,
                            .flipping_values = widths_to_try(candidate)});
    std::vector<int> counts = {candidate.interleave * 2, candidate.interleave / 2};
    if (candidate.interleave == 1) counts = {4, 2};
    if (short_loads) std::ranges::reverse(counts);
    offer(candidate.place, {.knob = candidate.interleave_knob(),
                            .current = candidate.interleave,
                            .relevance = vector ? 1 : 0.4,
                            .flipping_values = std::move(counts)});
    if (vector && !candidate.early_exit) {
      offer(candidate.place,
            {.knob = "vectorize.fold-tail",
             .current = value("vectorize.fold-tail", candidate.place).value_or(0)});
    }
  }

  void offer_for_obstacle(const Candidate& candidate) {
    if (candidate.legal) return;
    const Place place{.hazards = whole().hazards, .weight = candidate.place.weight};
    const llvm::StringRef obstacle = candidate.obstacle;
    if (obstacle == "CantReorderFPOps" && candidate.place.hazards.strict) {
      offer(candidate.place, {.knob = candidate.width_knob(), .current = 1});
    } else if (obstacle == "CantReorderMemOps") {
      offer_option("vectorize.runtime-checks", place, 1, {512});
    } else if (obstacle == "UnsafeDep" && candidate.distributable) {
      offer_option("nest.distribute", place, 1, {1});
    } else if (obstacle.contains("OptForSize") && !target_.function.hasOptSize()) {
      // LLVM treats a short loop as if it were optimizing for size.
      offer_option("vectorize.min-trip-count", place, 1, {2});
    }
  }

  void offer_for_function(const Place& vectorized, const Place& declined) {
    Place either = whole();
    either.weight = vectorized.weight + declined.weight;
    const bool mostly_vector = vectorized.weight >= declined.weight;
    const std::vector<int> percentages =
        mostly_vector ? std::vector{800, 10} : std::vector{10, 800};
    for (const char* knob : {"cost.masked", "cost.gather", "cost.interleaved"}) {
      offer_cost(knob, either, 0.6, percentages);
    }
    // Where LLVM declined, it is most often for the price of taking vectors apart.
    offer_cost("cost.insert-extract", declined, 0.4, {10});
    offer(either, {.knob = "vectorize.threshold",
                   .current = threshold_.value_or(100),
                   .flipping_values = {mostly_vector ? 800 : 50}});

    const bool mixed_types = llvm::any_of(candidates_, [this](const Candidate& candidate) {
      return candidate.width > 1 && candidate.width * candidate.narrowest < register_bits_;
    });
    for (const auto& [knob, current] : consulted_) {
      if (knob != "vectorize.max-bandwidth" || mixed_types || current != 0) {
        offer(vectorized, {.knob = knob, .current = current});
      }
    }
  }

  std::vector<Candidate> candidates_;
  llvm::DenseMap<const llvm::BasicBlock*, std::size_t> loop_of_;
  std::optional<int> threshold_;
  std::map<std::string_view, int> consulted_;
  int register_bits_ = 128;
  bool hinted_ = false;
};

/// Only x86 has a choice, through an attribute that also makes the wider types legal.
class RegisterWidth final : public Steering {
 public:
  explicit RegisterWidth(const Target& target)
      : Steering(target, "loop-vectorize"),
        open_(target.function.getParent()->getTargetTriple().isX86() &&
              !target.function.hasFnAttribute(kPreferredWidth)) {}

  void choose() {
    state_.register_width_open = open_;
    const std::optional<int> wanted = value(kRegisterBits, whole());
    if (!open_ || !wanted || *wanted == bits()) return;
    target_.function.addFnAttr(kPreferredWidth, std::to_string(*wanted));
    // The cached TTI keeps the subtarget that it was made for.
    target_.analyses.clear(target_.function, target_.function.getName());
  }

  /// For a function that is now vectorized.
  void offer_others() {
    if (!state_.register_width_open) return;
    const int current = bits();
    Place filled = whole();
    filled.weight = 0;
    for (const llvm::BasicBlock& block : target_.function) {
      const bool fills_registers = llvm::any_of(block, [&](const llvm::Instruction& instruction) {
        const llvm::Type* type = instruction.getType();
        return type->isVectorTy() &&
               std::cmp_greater_equal(type->getPrimitiveSizeInBits().getFixedValue(), current);
      });
      if (fills_registers) filled.weight += survey().share(block);
    }
    const bool can_widen = current < widest_x86_vector(target_.function);
    if (!can_widen && current <= 128) return;
    offer(filled, {.knob = kRegisterBits,
                   .current = current,
                   .relevance = can_widen ? 1 : 0.25,
                   .flipping_values = {can_widen ? current * 2 : current / 2}});
  }

 private:
  int bits() const {
    const auto& target = target_.analyses.getResult<llvm::TargetIRAnalysis>(target_.function);
    return static_cast<int>(
        target.getRegisterBitWidth(llvm::TargetTransformInfo::RGK_FixedWidthVector)
            .getFixedValue());
  }

  bool open_;
};

}  // namespace

std::unique_ptr<Steering> steer_loop_vectorizer(const Target& target) {
  return std::make_unique<LoopVectorizer>(target);
}

void choose_register_width(const Target& target) { RegisterWidth(target).choose(); }

void offer_register_width(const Target& target) { RegisterWidth(target).offer_others(); }

}  // namespace truecost::passes
