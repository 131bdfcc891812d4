// Steers the lowering of clang's matrix types, through its options.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>
#include <numeric>
#include <utility>

#include "passes/compat/renamed.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

// The loops come last, since they depend on the size of the tiles.
constexpr std::array<KnobId, 4> kMatrixKnobs = {knob::kMatrixFuse, knob::kMatrixForceFusion,
                                                knob::kMatrixTileSize, knob::kMatrixLoops};

class Matrix final : public CostSteering {
 public:
  explicit Matrix(const PassContext& context) : CostSteering(context), area_(whole()) {
    bool floating = false;
    std::uint64_t inner_sizes = 0;
    for (const Instruction& instruction : llvm::instructions(function_)) {
      const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::matrix_multiply) continue;
      const auto size = [&](unsigned operand) {
        return llvm::cast<llvm::ConstantInt>(call->getArgOperand(operand))->getZExtValue();
      };
      ++(size(2) == 1 && size(4) == 1 ? dot_products_ : products_);
      rows_.insert(size(2));
      inner_sizes = std::gcd(inner_sizes, size(3));
      stores_product_ |= call->hasOneUse() && isa<llvm::StoreInst>(call->user_back());
      floating |= call->getType()->isFPOrFPVectorTy();
    }
    // Tile loops start each sum from +0, which turns a result of -0 into +0.
    area_.hazards.strict = floating;
    // They also run for ever where the tiles do not divide a product's inner size.
    area_.hazards.unproven |= user_gave(knob::kMatrixLoops.llvm_option);
    for (const KnobId knob : kMatrixKnobs) {
      CodeArea area = area_;
      const int tile = llvm_option_value(knob::kMatrixTileSize.llvm_option).value_or(1);
      area.hazards.unproven |= knob == knob::kMatrixLoops && (tile == 0 || inner_sizes % tile != 0);
      apply_option(knob, area);
    }
  }

  // The pass says nothing of its choices, so they are read from its output.
  void finish() override {
    if (!state_.observed || products_ + dot_products_ == 0) return;
    int reductions = 0;
    bool tiled = false;
    const int tile = llvm_option_value(knob::kMatrixTileSize.llvm_option).value_or(0);
    for (const Instruction& instruction : llvm::instructions(function_)) {
      const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
      reductions += call != nullptr && call->getCalledFunction()->getName().contains(".reduce.");
      if (!isa<llvm::StoreInst>(instruction)) continue;
      // Without tiles, a result is stored in whole columns.
      const auto* stored = dyn_cast<llvm::FixedVectorType>(accessed_type(instruction));
      tiled |= stores_product_ && stored != nullptr &&
               std::cmp_equal(stored->getNumElements(), tile) && !rows_.contains(tile);
    }
    decide({.fired = tiled || reductions > 0,
            .summary = llvm::formatv("{0}, {1} of {2} dot products as reductions",
                                     tiled ? "tiles of " + std::to_string(tile) : "no tiles",
                                     reductions, dot_products_)});
    offer_cost(knob::kCostReduction, area_, 1, {reductions > 0 ? 2000 : 10});
    if (products_ == 0) return;
    for (const KnobId knob : kMatrixKnobs) offer_option(knob, area_, 1);
  }

 private:
  CodeArea area_;
  int products_ = 0;
  int dot_products_ = 0;
  bool stores_product_ = false;
  std::set<std::uint64_t> rows_;
};

}  // namespace

const SteeringMaker kMatrix = make_steering<Matrix>;

}  // namespace truecost::passes
