// Chooses between conditional moves and branches, through the metadata that the code generator
// follows.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "passes/analysis/features.h"
#include "passes/safety/masks.h"
#include "passes/transforms/registry.h"

namespace truecost::passes {
namespace {

enum Form : std::uint8_t { kMove, kMostlyTrue, kMostlyFalse };
constexpr std::array kFormNames = {"conditional move", "branch, mostly taken",
                                   "branch, mostly not taken"};
// As for __builtin_expect, and well above any target's threshold for a predictable branch.
constexpr unsigned kLikelyWeight = 2000;

/// From __builtin_expect or __builtin_unpredictable. A profile's weights are no one's wish.
bool has_hint(const Instruction& instruction) {
  return instruction.hasMetadata(llvm::LLVMContext::MD_unpredictable) ||
         (instruction.getFunction()->hasProfileData()
              ? llvm::hasBranchWeightOrigin(instruction)
              : instruction.hasMetadata(llvm::LLVMContext::MD_prof));
}

bool is_open(const llvm::SelectInst& select) {
  const Type* type = select.getType();
  return !type->isVectorTy() && !type->isIntegerTy(1) && !has_hint(select);
}

/// Whether the result is needed to start the next iteration, so that its latency is the loop's.
bool feeds_recurrence(const llvm::SelectInst& select, const Loop& loop) {
  llvm::SmallSetVector<const llvm::User*, 16> reached;
  reached.insert(&select);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::User* user : reached[next]->users()) {
      const auto* instruction = llvm::cast<Instruction>(user);
      if (isa<llvm::PHINode>(user) && instruction->getParent() == loop.getHeader()) {
        return true;
      }
      if (loop.contains(instruction)) reached.insert(user);
    }
  }
  return false;
}

/// Whether `kept` is a running minimum or maximum that `next` may replace.
bool is_running_extreme(const Value& kept, const Value& next) {
  return isa<llvm::PHINode>(kept) && llvm::any_of(kept.users(), [&](const llvm::User* user) {
           return isa<llvm::CmpInst>(user) && llvm::is_contained(user->operand_values(), &next);
         });
}

/// Equality and a new extreme are rare cases. Other orderings of data are hard to predict.
std::vector<int> likely_forms(const llvm::SelectInst& select) {
  if (std::uint64_t held = 0, failed = 0; llvm::extractBranchWeights(select, held, failed))
    return {kMove, held > failed ? kMostlyTrue : kMostlyFalse};
  if (is_running_extreme(*select.getFalseValue(), *select.getTrueValue())) return {kMostlyFalse};
  if (is_running_extreme(*select.getTrueValue(), *select.getFalseValue())) return {kMostlyTrue};
  const auto* compare = dyn_cast<llvm::ICmpInst>(select.getCondition());
  if (compare == nullptr || !compare->isEquality()) return {kMove, kMostlyFalse, kMostlyTrue};
  return {compare->getPredicate() == llvm::CmpInst::ICMP_EQ ? kMostlyFalse : kMostlyTrue, kMove};
}

void mark(llvm::SelectInst& select, int form) {
  llvm::MDBuilder builder(select.getContext());
  if (form == kMove) {
    select.setMetadata(llvm::LLVMContext::MD_unpredictable, builder.createUnpredictable());
  } else {
    select.setMetadata(llvm::LLVMContext::MD_prof,
                       form == kMostlyTrue ? builder.createBranchWeights(kLikelyWeight, 1)
                                           : builder.createBranchWeights(1, kLikelyWeight));
  }
}

/// Whether the block ends in a branch around a little work, which SimplifyCFG could speculate.
bool branches_around_short_arm(const BasicBlock& block) {
  constexpr std::size_t kShortArm = 16;
  const auto* branch = dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (branch == nullptr || !branch->isConditional() || has_hint(*branch)) return false;
  for (const unsigned side : {0U, 1U}) {
    const BasicBlock* arm = branch->getSuccessor(side);
    const BasicBlock* other = branch->getSuccessor(1 - side);
    const BasicBlock* join = arm->getSingleSuccessor();
    if (join != nullptr && (join == other || join == other->getSingleSuccessor()) &&
        arm->size() <= kShortArm &&
        llvm::none_of(*arm, [](const auto& work) { return work.mayHaveSideEffects(); })) {
      return true;
    }
  }
  return false;
}

class SelectForms final : public Steering {
 public:
  using Steering::Steering;

  void finish() override {
    mark_new_choices(function_);
    CodeArea moves = {.hazards = state_.early, .weight = 0};
    CodeArea branches = moves;
    for (BasicBlock& block : function_) {
      const double share = weights().share_around(block);
      if (choose_in(block)) moves.weight = std::max(moves.weight, share);
      if (branches_around_short_arm(block)) branches.weight = std::max(branches.weight, share);
    }
    if (sites_ > 1) {
      offer({.hazards = whole().hazards, .weight = moves.weight},
            {.knob = knob::kSelectForm, .relevance = 0.6, .flipping_values = {kMove}});
    }
    offer_option(knob::kSelectSpeculation, branches, 1, {12, 32});
    offer_option(knob::kSelectSpeculation, moves, 0.5, {0});
  }

 private:
  /// Returns whether the block has a select.
  bool choose_in(BasicBlock& block) {
    // The code generator gives one form to all the selects on one condition.
    llvm::MapVector<const Value*, std::vector<llvm::SelectInst*>> groups;
    for (Instruction& instruction : block) {
      auto* select = dyn_cast<llvm::SelectInst>(&instruction);
      if (select != nullptr && is_open(*select)) groups[select->getCondition()].push_back(select);
    }
    const Loop* loop = weights().loops().getLoopFor(&block);
    for (const auto& [condition, selects] : groups) {
      const llvm::SelectInst& first = *selects.front();
      CodeArea area{.site = name_site("select", shape_hash(first)),
                    .hazards = whole().hazards,
                    .weight = weights().share_around(block)};
      const bool was_mask =
          llvm::any_of(selects, [](const auto* select) { return is_from_mask(*select); });
      area.hazards.unproven |= was_mask;
      const bool critical =
          state_.needs_features() && loop != nullptr && feeds_recurrence(first, *loop);
      if (state_.needs_features()) {
        Features features = features_of(first, features_around(loop));
        features[Feature::kOnRecurrence] = int{critical};
        describe(area, features);
      }
      const std::optional<int> form = value(knob::kSelectForm, area);
      for (llvm::SelectInst* select : selects) {
        if (form) mark(*select, *form);
      }
      if (!state_.observed || was_mask) continue;
      ++sites_;
      note_start(area.site, first.getDebugLoc());
      if (const auto* test = dyn_cast<Instruction>(condition))
        note_start(area.site, test->getDebugLoc());
      // A misprediction is paid for all over the loop, not on the select's own line.
      const llvm::DebugLoc anchor =
          loop != nullptr && loop->isInnermost() ? loop->getStartLoc() : first.getDebugLoc();
      for (const Instruction& instruction : block) note_lines(area.site, instruction, anchor);
      offer(area, {.knob = knob::kSelectForm,
                   .current = form,
                   .relevance = (critical ? 1 : 0.5) / std::sqrt(groups.size()),
                   .flipping_values = likely_forms(first)});
      decide({.site = area.site,
              .fired = form.value_or(kMove) == kMove,
              .summary = form ? kFormNames.at(*form) : "left to the code generator"});
    }
    return !groups.empty();
  }

  Features features_around(const Loop* loop) {
    const auto [known, is_new] = loop_features_.try_emplace(loop);
    if (is_new && loop != nullptr) known->second = features_of(*loop, cost_tables());
    return known->second;
  }

  std::map<const Loop*, Features> loop_features_;
  int sites_ = 0;
};

}  // namespace

const SteeringMaker kSelectForms = make_steering<SelectForms>;

}  // namespace truecost::passes
