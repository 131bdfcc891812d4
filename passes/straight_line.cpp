// Steers the passes that work on straight-line vector code: SLP, VectorCombine and the lowering of
// matrices.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "passes/steering.h"

namespace truecost::passes {
namespace {

/// Gives each block's share before the pass, by an address that may be stale afterwards.
class BlockShares {
 public:
  BlockShares(const llvm::Function& function, const Survey& survey) {
    for (const llvm::BasicBlock& block : function) shares_[&block] = survey.share(block);
  }

  double of(const llvm::DenseSet<const llvm::BasicBlock*>& blocks) const {
    double sum = 0;
    for (const auto& [block, share] : shares_) sum += blocks.contains(block) ? share : 0;
    return sum;
  }

 private:
  llvm::MapVector<const llvm::BasicBlock*, double> shares_;
};

class Slp final : public Steering {
 public:
  explicit Slp(const Target& target)
      : Steering(target, "slp"), place_(whole()), shares_(target.function, survey()) {
    for (const char* knob :
         {"slp.threshold", "slp.min-tree-size", "slp.odd-widths", "slp.reductions"}) {
      apply_option(knob);
    }
  }

  llvm::InstructionCost cost(const CostQuery& query, llvm::InstructionCost cost) override {
    return scaled(query, cost);
  }

  int setting(std::string_view knob, int llvm_value) override {
    if (knob != "slp.register-bits") return llvm_value;
    return register_bits_ = value(knob, place_).value_or(llvm_value);
  }

  void on_remark(const Remark& remark) override {
    const std::optional<int> cost = remark_number(remark, "Cost");
    if (!cost) return;
    Trees& trees = remark.isPassed() ? built_ : declined_;
    trees.costs.push_back(*cost);
    trees.blocks.insert(remark_block(remark));
    if (remark.isPassed() && remark.getRemarkName().contains("Reduction")) ++reductions_;
  }

  void finish() override {
    if (!state_.observed) return;
    int total = 0;
    for (const int cost : built_.costs) total += cost;
    const bool fired = !built_.costs.empty();
    Decision decision{.fired = fired,
                      .summary = llvm::formatv("{0} vectorized, {1} of them reductions",
                                               built_.costs.size(), reductions_)};
    if (fired) {
      decision.predicted_cost = total;
    } else if (!declined_.costs.empty()) {
      decision.predicted_cost = std::ranges::min(declined_.costs);
    }
    decide(std::move(decision));
    if (fired) offer_less();
    offer_more();
  }

 private:
  struct Trees {
    /// Vector less scalar, so below zero is a gain.
    std::vector<int> costs;
    llvm::DenseSet<const llvm::BasicBlock*> blocks;
  };

  Place place_of_trees(const Trees& trees) const {
    // A vector tree also changes the code that feeds it and that takes it apart.
    return {.hazards = place_.hazards, .weight = std::sqrt(shares_.of(trees.blocks))};
  }

  void offer_less() {
    const Place place = place_of_trees(built_);
    offer(place, {.knob = "slp.enable", .current = 1});
    // A tree is built if its gain exceeds the threshold. Dropping all is the knob above.
    std::ranges::sort(built_.costs, std::greater());
    std::vector<int> thresholds;
    for (const std::size_t rank :
         {built_.costs.size() / 2, built_.costs.size() * 7 / 8, std::size_t{0}}) {
      const int gain = -built_.costs[rank];
      if (gain < -built_.costs.back() && !llvm::is_contained(thresholds, gain)) {
        thresholds.push_back(gain);
      }
    }
    if (!thresholds.empty()) offer_option("slp.threshold", place, 1, std::move(thresholds));
    offer(place, {.knob = "slp.register-bits",
                  .current = register_bits_,
                  .flipping_values = {register_bits_ / 2}});
    offer_option("slp.min-tree-size", place, 1);
    offer_option("slp.odd-widths", place, 1);
    offer_cost("cost.insert-extract", place, 0.5, {300});
    offer_cost("cost.shuffle", place, 0.5, {300});
    offer_cost("cost.gather", place, 0.3, {800});
    if (reductions_ == 0) return;
    offer_option("slp.reductions", place, 1, {0});
    offer_cost("cost.reduction", place, 0.5, {800});
  }

  void offer_more() {
    if (declined_.costs.empty()) return;
    const Place place = place_of_trees(declined_);
    std::ranges::sort(declined_.costs);
    const int nearest = -declined_.costs.front() - 1;
    const int most = -declined_.costs[declined_.costs.size() / 2] - 1;
    offer_option("slp.threshold", place, 0.6, {nearest, most});
    offer_cost("cost.insert-extract", place, 0.3, {10});
    offer_cost("cost.reduction", place, 0.4, {10});
  }

  Place place_;
  BlockShares shares_;
  Trees built_;
  Trees declined_;
  int reductions_ = 0;
  int register_bits_ = 128;
};

/// An operation on a widened vector, which VectorCombine may move to the narrow type.
struct Widened {
  std::string op;
  std::string wide;
  std::string narrow;

  auto operator<=>(const Widened&) const = default;
};

class VectorCombine final : public Steering {
 public:
  explicit VectorCombine(const Target& target)
      : Steering(target, "vector-combine"), place_(whole()) {
    if (!state_.observed) return;
    code_before_ = code_hash(target.function);
    widened_before_ = find_widened(survey());
    place_.weight = 0;
    for (const llvm::BasicBlock& block : target.function) {
      if (llvm::any_of(block, [](const auto& value) { return value.getType()->isVectorTy(); })) {
        place_.weight += survey().share(block);
      }
    }
  }

  llvm::InstructionCost cost(const CostQuery& query, llvm::InstructionCost cost) override {
    return scaled(query, cost);
  }

  void finish() override {
    if (!state_.observed || place_.weight == 0) return;
    const bool changed = code_hash(target_.function) != code_before_;
    const std::map<Widened, double> after = find_widened(Survey(target_.function, false));
    int narrowed = 0;
    for (const auto& [widened, share] : widened_before_) {
      const bool remains = after.contains(widened);
      narrowed += remains ? 0 : 1;
      // Its narrow cost is asked for only once narrowing is known to be legal.
      if (!asked("cost.arithmetic").contains({widened.op, widened.narrow})) continue;
      offer({.hazards = place_.hazards, .weight = share},
            {.knob = "cost.arithmetic",
             .current = 100,
             .relevance = remains ? 1 : 0.4,
             .flipping_values = {remains ? 2000 : 10000},
             .match = {"vector-combine", widened.op, remains ? widened.wide : widened.narrow}});
    }
    const char* outcome = changed ? "folded" : "no fold";
    decide({.fired = changed,
            .summary = llvm::formatv("{0}, {1} of {2} kinds of operation narrowed", outcome,
                                     narrowed, widened_before_.size())});
    if (changed) offer(place_, {.knob = "vector-combine.enable", .current = 1});
    offer_cost("cost.shuffle", place_, 0.15, {changed ? 800 : 10});
    offer_cost("cost.cast", place_, 0.15, {800, 10});
  }

 private:
  std::map<Widened, double> find_widened(const Survey& survey) const {
    std::map<Widened, double> found;
    for (const llvm::BasicBlock& block : target_.function) {
      std::set<Widened> here;
      for (const llvm::Instruction& instruction : block) {
        const bool narrowable =
            instruction.isBitwiseLogicOp() || instruction.getOpcode() == llvm::Instruction::LShr;
        if (!narrowable || !instruction.getType()->isVectorTy()) continue;
        for (const llvm::Value* operand : instruction.operand_values()) {
          if (const auto* widening = llvm::dyn_cast<llvm::ZExtInst>(operand)) {
            here.insert({instruction.getOpcodeName(), short_name(*widening->getDestTy()),
                         short_name(*widening->getSrcTy())});
          }
        }
      }
      for (const Widened& widened : here) found[widened] += survey.share(block);
    }
    return found;
  }

  Place place_;
  Hash code_before_ = 0;
  std::map<Widened, double> widened_before_;
};

// The loops come last, since they depend on the size of the tiles.
constexpr std::array kMatrixKnobs = {"matrix.fuse", "matrix.force-fusion", "matrix.tile-size",
                                     "matrix.loops"};

class Matrix final : public Steering {
 public:
  explicit Matrix(const Target& target) : Steering(target, "matrix"), place_(whole()) {
    bool floating = false;
    std::uint64_t inner_sizes = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(target.function)) {
      const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::matrix_multiply) continue;
      const auto size = [&](unsigned operand) {
        return llvm::cast<llvm::ConstantInt>(call->getArgOperand(operand))->getZExtValue();
      };
      ++(size(2) == 1 && size(4) == 1 ? dot_products_ : products_);
      rows_.insert(size(2));
      inner_sizes = std::gcd(inner_sizes, size(3));
      stores_product_ |= call->hasOneUse() && llvm::isa<llvm::StoreInst>(call->user_back());
      floating |= call->getType()->isFPOrFPVectorTy();
    }
    // Tile loops start each sum from +0, which turns a result of -0 into +0.
    place_.hazards.strict = floating;
    // They also run for ever where the tiles do not divide a product's inner size.
    place_.hazards.unproven |= user_gave("fuse-matrix-use-loops");
    for (const std::string_view knob : kMatrixKnobs) {
      Place place = place_;
      const int tile = llvm_option_value("fuse-matrix-tile-size").value_or(1);
      place.hazards.unproven |= knob == "matrix.loops" && (tile == 0 || inner_sizes % tile != 0);
      if (const std::optional<int> wanted = value(knob, place)) {
        options_.set(find_knob(knob)->llvm_option, std::to_string(*wanted));
      }
    }
  }

  llvm::InstructionCost cost(const CostQuery& query, llvm::InstructionCost cost) override {
    return scaled(query, cost);
  }

  // The pass says nothing of its choices, so they are read from its output.
  void finish() override {
    if (!state_.observed || products_ + dot_products_ == 0) return;
    int reductions = 0;
    bool tiled = false;
    const int tile = llvm_option_value("fuse-matrix-tile-size").value_or(0);
    for (const llvm::Instruction& instruction : llvm::instructions(target_.function)) {
      const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      reductions += call != nullptr && call->getCalledFunction()->getName().contains(".reduce.");
      if (!llvm::isa<llvm::StoreInst>(instruction)) continue;
      // Without tiles, a result is stored in whole columns.
      const auto* stored = llvm::dyn_cast<llvm::FixedVectorType>(getLoadStoreType(&instruction));
      tiled |= stores_product_ && stored != nullptr &&
               std::cmp_equal(stored->getNumElements(), tile) && !rows_.contains(tile);
    }
    decide({.fired = tiled || reductions > 0,
            .summary = llvm::formatv("{0}, {1} of {2} dot products as reductions",
                                     tiled ? "tiles of " + std::to_string(tile) : "no tiles",
                                     reductions, dot_products_)});
    offer_cost("cost.reduction", place_, 1, {reductions > 0 ? 2000 : 10});
    if (products_ == 0) return;
    for (const char* knob : kMatrixKnobs) {
      offer_option(knob, place_, 1);
    }
  }

 private:
  Place place_;
  int products_ = 0;
  int dot_products_ = 0;
  bool stores_product_ = false;
  std::set<std::uint64_t> rows_;
};

class Switch final : public Steering {
 public:
  Switch(const Target& target, std::string_view knob)
      : Steering(target, find_knob(knob)->transform), knob_(knob) {}

  bool is_off() {
    if (value(knob_, whole()) != 0) return false;
    decide({.summary = "switched off"});
    offer(whole(), {.knob = knob_, .current = 0, .relevance = 0.1});
    return true;
  }

 private:
  std::string_view knob_;
};

}  // namespace

std::unique_ptr<Steering> steer_slp(const Target& target) { return std::make_unique<Slp>(target); }

std::unique_ptr<Steering> steer_vector_combine(const Target& target) {
  // The early run makes only folds that always pay, and its result sways the inliner.
  if (target.before_inlining_ends) return nullptr;
  return std::make_unique<VectorCombine>(target);
}

std::unique_ptr<Steering> steer_matrix(const Target& target) {
  return std::make_unique<Matrix>(target);
}

bool switched_off(const Target& target, std::string_view knob) {
  return !target.before_inlining_ends && target.unit.state_of(target.function).sets(knob) &&
         Switch(target, knob).is_off();
}

}  // namespace truecost::passes
