// Steers the loop vectorizer: loop metadata for one loop, TTI and options for a function.
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <utility>

#include "passes/compat/availability.h"
#include "passes/compat/renamed.h"
#include "passes/safety/affine_nest.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

struct InnerLoop {
  CodeArea area;
  bool early_exit = false;
  bool user_hinted = false;
  /// Bits in the narrowest and the widest value that it loads or stores.
  int narrowest = 64;
  int widest = 8;
  bool conditional = false;
  /// Known only where it is observed.
  bool distributable = false;
  /// Known only where it is observed, or has a count.
  bool takes_any_count = false;
  /// The block before it, which the vectorizer keeps.
  const BasicBlock* entry = nullptr;

  int width = 1;
  int interleave = 1;
  /// It can be vectorized, and the costs decided.
  bool legal = false;
  /// The name and text of the remark that says why it cannot.
  std::string obstacle;
  std::string reason;

  CodeArea interleave_area() const {
    CodeArea place = area;
    place.hazards.unproven |= !takes_any_count;
    return place;
  }
  KnobId width_knob() const { return early_exit ? knob::kEarlyExitWidth : knob::kVectorizeWidth; }
  KnobId interleave_knob() const {
    return early_exit ? knob::kEarlyExitInterleave : knob::kVectorizeInterleave;
  }
};

InnerLoop inner_loop(const Loop& loop, CodeArea area) {
  InnerLoop candidate{
      .area = std::move(area),
      .early_exit = loop.getExitingBlock() == nullptr,
      .user_hinted = has_loop_hint(loop, "llvm.loop.vectorize.", "llvm.loop.interleave.",
                                   "llvm.loop.disable_nonforced"),
      .conditional = loop.getNumBlocks() > 1,
      .entry = loop.getLoopPredecessor()};
  for (const Instruction* instruction : instructions_in(loop)) {
    if (!isa<llvm::LoadInst, llvm::StoreInst>(*instruction)) continue;
    const auto bits = static_cast<int>(accessed_type(*instruction)->getScalarSizeInBits());
    if (bits == 0) continue;
    candidate.narrowest = std::min(candidate.narrowest, std::max(bits, 8));
    candidate.widest = std::max(candidate.widest, bits);
  }
  return candidate;
}

class LoopVectorizer final : public CostSteering {
 public:
  explicit LoopVectorizer(const PassContext& context) : CostSteering(context) {
    threshold_ = value(knob::kVectorizeThreshold, whole());
    apply_option(knob::kVectorizeMinTripCount, whole());
    apply_option(knob::kVectorizeRuntimeChecks, whole());
    std::optional<NestProofs> proofs;
    if (state_.observed) proofs.emplace(function_, analyses_);
    for (Loop* loop : weights().loops().getLoopsInPreorder()) {
      if (!loop->isInnermost()) continue;
      for (const BasicBlock* block : loop->blocks()) loop_of_[block] = candidates_.size();
      InnerLoop& candidate = candidates_.emplace_back(inner_loop(*loop, area_of(*loop)));
      candidate.distributable =
          proofs && proofs->may_distribute(*proofs->loops().getLoopFor(loop->getHeader()));
      candidate.takes_any_count = (state_.observed || state_.sets(candidate.interleave_knob())) &&
                                  may_force_interleaving(*loop, analyses_);
      if (!candidate.user_hinted) add_hints(*loop, candidate);
    }
  }

  llvm::InstructionCost cost(const CostQuery& query, llvm::InstructionCost cost) override {
    cost = CostSteering::cost(query, cost);
    return threshold_ && query.type->isVectorTy() ? (cost * *threshold_ + 50) / 100 : cost;
  }

  int setting(KnobId knob, int llvm_value) override {
    if (knob->transform != transform_) {
      register_bits_ = llvm_value;
      return llvm_value;
    }
    return consulted_[knob] = value(knob, whole()).value_or(llvm_value);
  }

  bool wants_remarks() override { return state_.observed || hinted_; }

  // LLVM explains itself unasked where a loop has a width, taking that for the user's request.
  bool caused(const Remark& remark) const override {
    const auto* analysis = dyn_cast<llvm::OptimizationRemarkAnalysis>(&remark);
    const auto loop = loop_of_.find(remark_block(remark));
    return analysis != nullptr && analysis->shouldAlwaysPrint() &&
           (loop == loop_of_.end() || !candidates_[loop->second].user_hinted);
  }

  void on_remark(const Remark& remark) override {
    const auto loop = loop_of_.find(remark_block(remark));
    if (loop == loop_of_.end()) return;
    InnerLoop& candidate = candidates_[loop->second];
    const StringRef name = remark.getRemarkName();
    if (name == "Vectorized" || name == "Interleaved") {
      candidate.legal = true;
      StringRef width = remark_text(remark, "VectorizationFactor");
      width.consume_front("vscale x ");
      if (width.getAsInteger(10, candidate.width)) candidate.width = 1;
      candidate.interleave = remark_number(remark, "InterleaveCount").value_or(1);
    } else if (name == "VectorizationNotBeneficial" || name == "AllDisabled") {
      candidate.legal = true;
    } else if (candidate.obstacle.empty() &&
               (remark.isAnalysis() || isa<llvm::OptimizationRemarkAnalysisAliasing>(remark))) {
      const std::string message = remark.getMsg();
      StringRef reason = message;
      if (!reason.consume_front("loop not vectorized: ")) return;
      candidate.obstacle = name;
      candidate.reason =
          reason.take_until([](char c) { return c == '.' || c == ';' || c == '\n'; });
    }
  }

  void finish() override {
    if (!state_.observed) return;
    CodeArea vectorized = weightless();
    CodeArea declined = weightless();
    const EntryCosts costs = state_.watched ? costs_by_entry() : EntryCosts();
    for (const InnerLoop& candidate : candidates_) {
      record(candidate, costs);
      if (candidate.user_hinted) continue;
      offer_for_obstacle(candidate);
      if (!candidate.legal) continue;
      offer_for_loop(candidate);
      if (candidate.early_exit) continue;
      (candidate.width > 1 ? vectorized : declined).weight += candidate.area.weight;
    }
    offer_for_function(vectorized, declined);
  }

 private:
  using EntryCosts = llvm::DenseMap<const BasicBlock*, PriceTally>;

  // LLVM keeps its own estimate to itself, so this asks its tables about the loops that it made. Of
  // those after one entry, the first is the main loop and the others are remainders.
  EntryCosts costs_by_entry() const {
    llvm::DenseSet<const BasicBlock*> entries;
    for (const InnerLoop& candidate : candidates_) entries.insert(candidate.entry);
    const auto& tables = analyses_.getResult<llvm::TargetIRAnalysis>(function_);
    const llvm::DominatorTree dominators(function_);
    const llvm::LoopInfo loops(dominators);
    EntryCosts costs;
    for (const BasicBlock& header : function_) {
      const Loop* loop = loops.getLoopFor(&header);
      if (loop == nullptr || loop->getHeader() != &header || !loop->isInnermost()) continue;
      const llvm::DomTreeNode* above = dominators.getNode(&header)->getIDom();
      while (above != nullptr && !entries.contains(above->getBlock())) above = above->getIDom();
      if (above == nullptr || costs.contains(above->getBlock())) continue;
      costs[above->getBlock()].add(*loop, dominators, tables);
    }
    return costs;
  }

  // Never llvm.loop.vectorize.enable: where that fails, -Werror ends the compile.
  void add_hints(Loop& loop, const InnerLoop& candidate) {
    const auto add = [&](KnobId knob, const CodeArea& area, StringRef hint, unsigned bits) {
      const std::optional<int> wanted = value(knob, area);
      if (!wanted) return;
      add_loop_hint(loop, hint, *wanted, bits);
      hinted_ = true;
    };
    add(candidate.width_knob(), candidate.area, "llvm.loop.vectorize.width", 32);
    add(candidate.interleave_knob(), candidate.interleave_area(), "llvm.loop.interleave.count", 32);
    if (!candidate.early_exit) {
      add(knob::kVectorizeFoldTail, candidate.area, "llvm.loop.vectorize.predicate.enable", 1);
    }
  }

  void record(const InnerLoop& candidate, const EntryCosts& costs) {
    std::string summary = candidate.reason.empty() ? "not vectorized" : candidate.reason;
    if (candidate.legal) {
      summary = llvm::formatv("width {0}, interleave {1}", candidate.width, candidate.interleave);
    }
    PriceTally prices = costs.lookup(candidate.entry);
    prices.divide(candidate.width * candidate.interleave);
    decide({.transform = candidate.early_exit ? "early-exit" : "loop-vectorize",
            .site = candidate.area.site,
            .fired = candidate.width > 1,
            .summary = std::move(summary),
            .predicted_cost = prices.items().empty() ? std::nullopt : std::optional(prices.total()),
            .width = candidate.legal ? candidate.width : 0,
            .prices = std::move(prices)});
  }

  std::vector<int> widths_to_try(const InnerLoop& candidate) const {
    const int full = register_bits_ / candidate.narrowest;
    const int usual = register_bits_ / candidate.widest;
    if (candidate.width == 1) return {usual, usual / 2, full};
    // LLVM sizes vectors by the widest type, which leaves narrow loads short.
    if (full > candidate.width) return {full, full / 2, 1, candidate.width / 2};
    return {candidate.width * 2, candidate.width / 2, 1};
  }

  void offer_for_loop(const InnerLoop& candidate) {
    const bool vector = candidate.width > 1;
    const bool short_loads = vector && candidate.width * candidate.narrowest < register_bits_;
    const bool ordinary = vector && !short_loads && !candidate.conditional;
    offer(candidate.area, {.knob = candidate.width_knob(),
                           .current = candidate.width,
                           .relevance = ordinary ? 0.7 : 1,
                           .flipping_values = widths_to_try(candidate)});
    std::vector<int> counts = {candidate.interleave * 2, candidate.interleave / 2};
    if (candidate.interleave == 1) counts = {4, 2};
    if (short_loads) std::ranges::reverse(counts);
    offer(candidate.interleave_area(), {.knob = candidate.interleave_knob(),
                                        .current = candidate.interleave,
                                        .relevance = vector ? 1 : 0.4,
                                        .flipping_values = std::move(counts)});
    if (vector && !candidate.early_exit) {
      offer(candidate.area,
            {.knob = knob::kVectorizeFoldTail,
             .current = value(knob::kVectorizeFoldTail, candidate.area).value_or(0)});
    }
  }

  void offer_for_obstacle(const InnerLoop& candidate) {
    if (candidate.legal) return;
    const CodeArea area{.hazards = whole().hazards, .weight = candidate.area.weight};
    const StringRef obstacle = candidate.obstacle;
    if (obstacle == "CantReorderFPOps" && candidate.area.hazards.strict) {
      offer(candidate.area, {.knob = candidate.width_knob(), .current = 1});
    } else if (obstacle == "TooManyMemoryRuntimeChecks") {
      offer_option(knob::kVectorizeRuntimeChecks, area, 1, {512});
    } else if (obstacle == "UnsafeDep" && candidate.distributable) {
      offer_option(knob::kNestDistribute, area, 1, {1});
    } else if (obstacle.contains("OptForSize") && !function_.hasOptSize()) {
      // LLVM treats a short loop as if it were optimizing for size.
      offer_option(knob::kVectorizeMinTripCount, area, 1, {2});
    }
  }

  void offer_for_function(const CodeArea& vectorized, const CodeArea& declined) {
    CodeArea either = whole();
    either.weight = vectorized.weight + declined.weight;
    const bool mostly_vector = vectorized.weight >= declined.weight;
    const std::vector<int> percentages =
        mostly_vector ? std::vector{800, 10} : std::vector{10, 800};
    offer_cost(knob::kCostMasked, either, 0.6, percentages);
    offer_cost(knob::kCostGather, either, 0.6, percentages);
    offer_cost(knob::kCostInterleaved, either, 0.6, percentages);
    // Where LLVM declined, it is most often for the price of taking vectors apart.
    offer_cost(knob::kCostInsertExtract, declined, 0.4, {10});
    offer(either, {.knob = knob::kVectorizeThreshold,
                   .current = threshold_.value_or(100),
                   .flipping_values = {mostly_vector ? 800 : 50}});

    const bool mixed_types = llvm::any_of(candidates_, [this](const InnerLoop& candidate) {
      return candidate.width > 1 && candidate.width * candidate.narrowest < register_bits_;
    });
    for (const auto& [knob, current] : consulted_) {
      if (knob != knob::kVectorizeMaxBandwidth || mixed_types || current != 0) {
        offer(vectorized, {.knob = knob, .current = current});
      }
    }
  }

  std::vector<InnerLoop> candidates_;
  llvm::DenseMap<const BasicBlock*, std::size_t> loop_of_;
  std::optional<int> threshold_;
  std::map<KnobId, int> consulted_;
  int register_bits_ = 128;
  bool hinted_ = false;
};

}  // namespace

const SteeringMaker kLoopVectorizer = make_steering<LoopVectorizer>;

}  // namespace truecost::passes
