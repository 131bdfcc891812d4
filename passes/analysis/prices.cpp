#include "passes/analysis/prices.h"

#include "passes/compat/renamed.h"
#include "passes/tti/cost_query.h"

namespace truecost::passes {
namespace {

using llvm::ShuffleVectorInst;

constexpr auto kThroughput = llvm::TargetTransformInfo::TCK_RecipThroughput;
constexpr unsigned kLargestFactor = 8;

/// The vectorizer asks for an access and its shuffles as one.
struct InterleavedGroup {
  unsigned factor = 0;
  llvm::SmallVector<unsigned> members;
  llvm::SmallVector<const Instruction*> shuffles;
};

InterleavedGroup group_of_load(const llvm::LoadInst& load, unsigned lanes) {
  InterleavedGroup group;
  for (const llvm::User* user : load.users()) {
    const auto* shuffle = dyn_cast<ShuffleVectorInst>(user);
    if (shuffle == nullptr) return {};
    group.factor = lanes / shuffle->getShuffleMask().size();
    unsigned member = 0;
    if (group.factor < 2 || !ShuffleVectorInst::isDeInterleaveMaskOfFactor(
                                shuffle->getShuffleMask(), group.factor, member)) {
      return {};
    }
    if (!llvm::is_contained(group.members, member)) group.members.push_back(member);
    group.shuffles.push_back(shuffle);
  }
  return group;
}

InterleavedGroup group_of_store(llvm::StoreInst& store, unsigned lanes) {
  auto* last = dyn_cast<ShuffleVectorInst>(store.getValueOperand());
  if (last == nullptr) return {};
  InterleavedGroup group{.factor = 2, .shuffles = {last}};
  while (lanes % group.factor != 0 || !last->isInterleave(group.factor)) {
    if (++group.factor > std::min(kLargestFactor, lanes / 2)) return {};
  }
  llvm::append_range(group.members, llvm::seq(group.factor));
  // The members were joined by shuffles that only lengthen.
  for (std::size_t next = 0; next < group.shuffles.size(); ++next) {
    for (const Value* operand : group.shuffles[next]->operand_values()) {
      const auto* join = dyn_cast<ShuffleVectorInst>(operand);
      if (join != nullptr && join->increasesLength()) group.shuffles.push_back(join);
    }
  }
  return group;
}

InterleavedGroup group_of(Instruction& instruction) {
  if (!isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return {};
  const auto* type = dyn_cast<llvm::FixedVectorType>(accessed_type(instruction));
  if (type == nullptr || type->getNumElements() < 4) return {};
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    return group_of_load(*load, type->getNumElements());
  }
  return group_of_store(llvm::cast<llvm::StoreInst>(instruction), type->getNumElements());
}

}  // namespace

void PriceTally::add(const Loop& loop, const llvm::DominatorTree& dominators,
                     const llvm::TargetTransformInfo& tables) {
  const BasicBlock* latch = loop.getLoopLatch();
  for (BasicBlock* block : loop.blocks()) {
    const double weight = latch == nullptr || dominators.dominates(block, latch) ? 1 : 0.5;
    const auto charge = [&](const std::optional<CostQuery>& query, llvm::InstructionCost cost) {
      Item item;
      if (query) item = {query->knob, query->op.str(), short_name(*query->type)};
      items_[item].count += weight;
      if (cost.isValid()) items_[item].cost += weight * static_cast<double>(value_of(cost));
    };
    llvm::SmallPtrSet<const Instruction*, 16> grouped;
    for (Instruction& access : *block) {
      const InterleavedGroup group = group_of(access);
      if (group.shuffles.empty()) continue;
      grouped.insert(&access);
      insert_all(grouped, group.shuffles);
      Type* type = accessed_type(access);
      charge({{knob::kCostInterleaved, access.getOpcodeName(), type}},
             tables.getInterleavedMemoryOpCost(access.getOpcode(), type, group.factor,
                                               group.members, llvm::getLoadStoreAlignment(&access),
                                               llvm::getLoadStoreAddressSpace(&access)));
    }
    for (const Instruction& instruction : *block) {
      if (grouped.contains(&instruction)) continue;
      charge(instruction_query(instruction), tables.getInstructionCost(&instruction, kThroughput));
    }
  }
}

void PriceTally::divide(double iterations) {
  for (auto& [item, amount] : items_) {
    amount = {.count = amount.count / iterations, .cost = amount.cost / iterations};
  }
}

double PriceTally::total() const {
  double sum = 0;
  for (const auto& [item, amount] : items_) sum += amount.cost;
  return sum;
}

}  // namespace truecost::passes
