#include "passes/safety/affine_nest.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IntrinsicInst.h>

#include "models/analysis/dependence.h"
#include "passes/analysis/loops.h"
#include "passes/compat/renamed.h"

namespace truecost::passes {
namespace {

using llvm::SCEV;

// Pairs of accesses are compared, and constants are kept small enough to multiply.
constexpr std::size_t kMostAccesses = 256;
constexpr unsigned kConstantBits = 32;
constexpr std::int64_t kUnknownTrips = std::int64_t{1} << 62;

std::optional<std::int64_t> small_constant(const SCEV* value) {
  const auto* constant = dyn_cast<llvm::SCEVConstant>(value);
  if (constant == nullptr || !constant->getAPInt().isSignedIntN(kConstantBits)) return std::nullopt;
  return constant->getAPInt().getSExtValue();
}

bool is_scalar(const Type& type) { return type.isIntegerTy() || type.isFloatingPointTy(); }

bool is_plain_work(const Instruction& instruction) {
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    return load->isSimple() && is_scalar(*load->getType());
  }
  if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
    return store->isSimple() && is_scalar(*store->getValueOperand()->getType());
  }
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return call->doesNotAccessMemory() && !call->mayHaveSideEffects();
  }
  return isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
             llvm::SelectInst, llvm::GetElementPtrInst, llvm::PHINode, llvm::FreezeInst,
             llvm::BranchInst>(instruction);
}

bool is_used_after(const Loop& loop) {
  return llvm::any_of(instructions_in(loop), [&](const Instruction* instruction) {
    return llvm::any_of(instruction->users(), [&](const llvm::User* user) {
      return !loop.contains(llvm::cast<Instruction>(user));
    });
  });
}

/// The instructions in the loop that a store needs, itself included.
llvm::SmallSetVector<const Instruction*, 16> statement_of(const Instruction& store,
                                                          const Loop& loop) {
  llvm::SmallSetVector<const Instruction*, 16> needed;
  needed.insert(&store);
  for (std::size_t next = 0; next < needed.size(); ++next) {
    for (const Value* operand : needed[next]->operand_values()) {
      const auto* source = dyn_cast<Instruction>(operand);
      if (source != nullptr && loop.contains(source)) needed.insert(source);
    }
  }
  return needed;
}

}  // namespace

NestProofs::NestProofs(Function& function, llvm::FunctionAnalysisManager& analyses)
    : function_(function),
      analyses_(analyses),
      dominators_(function),
      loops_(dominators_),
      assumptions_(function),
      evolution_(function, analyses.getResult<llvm::TargetLibraryAnalysis>(function), assumptions_,
                 dominators_, loops_) {}

bool NestProofs::is_affine(const SCEV* value, const Loop& top) {
  const bool fixed = evolution_.isLoopInvariant(value, &top);
  const auto parts_are = [&] {
    return llvm::all_of(value->operands(), [&](const SCEV* part) { return is_affine(part, top); });
  };
  if (evolution_.getTypeSizeInBits(value->getType()) < 32) return false;
  switch (value->getSCEVType()) {
    case llvm::scConstant:
      return small_constant(value).has_value();
    case llvm::scUnknown: {
      // Polly looks into a division.
      const auto* source = dyn_cast<Instruction>(llvm::cast<llvm::SCEVUnknown>(value)->getValue());
      return fixed && (source == nullptr || !source->isIntDivRem());
    }
    case llvm::scAddExpr:
      return parts_are();
    case llvm::scMulExpr:
      return (fixed || (value->operands().size() == 2 && small_constant(value->operands()[0]))) &&
             parts_are();
    case llvm::scSignExtend:
    case llvm::scZeroExtend:
    case llvm::scSMaxExpr:
    case llvm::scSMinExpr:
      return fixed && parts_are();
    case llvm::scAddRecExpr:
      return value->operands().size() == 2 && small_constant(value->operands()[1]) && parts_are();
    default:
      return false;
  }
}

bool NestProofs::is_affine_test(const llvm::BranchInst& branch, const Loop& top) {
  const auto* test = dyn_cast<llvm::ICmpInst>(branch.getCondition());
  if (test == nullptr || !test->getOperand(0)->getType()->isIntegerTy()) return false;
  return llvm::all_of(test->operands(), [&](Value* operand) {
    const SCEV* side = evolution_.getSCEVAtScope(operand, loops_.getLoopFor(branch.getParent()));
    return is_affine(side, top) && (!test->isUnsigned() || evolution_.isKnownNonNegative(side));
  });
}

Access NestProofs::describe(Instruction& instruction, const Loop& top) {
  const SCEV* address = evolution_.getSCEVAtScope(llvm::getLoadStorePointerOperand(&instruction),
                                                  loops_.getLoopFor(instruction.getParent()));
  Access access{.instruction = &instruction,
                .bytes = static_cast<std::int64_t>(
                    function_.getDataLayout().getTypeStoreSize(accessed_type(instruction)))};
  const auto* base = dyn_cast<llvm::SCEVUnknown>(evolution_.getPointerBase(address));
  if (base == nullptr || !evolution_.isLoopInvariant(base, &top)) return access;
  access.base = base->getValue();
  const SCEV* offset = evolution_.removePointerBase(address);
  if (!is_affine(offset, top)) return access;
  while (!evolution_.isLoopInvariant(offset, &top)) {
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(offset);
    if (walk == nullptr || !walk->getLoop()->contains(&instruction)) return access;
    access.strides[walk->getLoop()] = small_constant(walk->getOperand(1)).value_or(0);
    offset = walk->getStart();
  }
  access.offset = offset;
  return access;
}

std::optional<std::vector<Access>> NestProofs::accesses_in(const Loop& top) {
  for (const Loop* loop : top.getLoopsInPreorder()) {
    if (loop->getLoopLatch() == nullptr || loop->getExitingBlock() != loop->getLoopLatch() ||
        loop->getLoopPredecessor() == nullptr ||
        !evolution_.hasLoopInvariantBackedgeTakenCount(loop)) {
      return std::nullopt;
    }
  }
  std::vector<Access> accesses;
  for (Instruction* instruction : instructions_in(top)) {
    const auto* branch = dyn_cast<llvm::BranchInst>(instruction);
    if (!is_plain_work(*instruction) || accesses.size() > kMostAccesses ||
        (branch != nullptr && branch->isConditional() && !is_affine_test(*branch, top))) {
      return std::nullopt;
    }
    if (instruction->mayReadOrWriteMemory()) accesses.push_back(describe(*instruction, top));
  }
  return accesses;
}

bool NestProofs::is_polyhedral(const Loop& top) {
  // Its 64-bit bounds would need a division from a library that the program may not link.
  if (function_.getDataLayout().getPointerSizeInBits() < 64) return false;
  const std::optional<std::vector<Access>> accesses = accesses_in(top);
  // Polly takes assumptions from the whole function into its model.
  if (!accesses || !assumptions_.assumptions().empty()) return false;
  llvm::SmallDenseMap<const Value*, std::int64_t> element_bytes;
  return llvm::all_of(*accesses, [&](const Access& access) {
    const std::int64_t bytes = element_bytes.try_emplace(access.base, access.bytes).first->second;
    return access.offset != nullptr && access.bytes == bytes && llvm::isPowerOf2_64(bytes) &&
           evolution_.getMinTrailingZeros(access.offset) >= llvm::Log2_64(bytes) &&
           llvm::all_of(access.strides, [&](const auto& step) { return step.second % bytes == 0; });
  });
}

bool NestProofs::is_induction(llvm::PHINode& phi, const Loop& top) {
  if (!phi.getType()->isIntegerTy()) return false;
  const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(&phi));
  return walk != nullptr && walk->getLoop()->getHeader() == phi.getParent() &&
         is_affine(walk, top) && evolution_.isLoopInvariant(walk->getStart(), &top);
}

bool NestProofs::is_rectangular(const Loops& chain) {
  const Loop& top = *chain.front();
  const auto only_loops_back = [&](const BasicBlock* block) {
    return block->getSingleSuccessor() != nullptr || loops_.getLoopFor(block)->isLoopLatch(block);
  };
  return !is_used_after(top) && llvm::all_of(top.blocks(), only_loops_back) &&
         llvm::all_of(chain, [&](const Loop* loop) {
           return evolution_.isLoopInvariant(evolution_.getBackedgeTakenCount(loop), &top);
         });
}

bool NestProofs::may_overlap(const Access& one, const Access& other) {
  if (one.base == nullptr || other.base == nullptr) return true;
  const auto anywhere_in = [](const Access& access) {
    return llvm::MemoryLocation::getBeforeOrAfter(access.base, access.instruction->getAAMetadata());
  };
  return one.base == other.base || !analyses_.getResult<llvm::AAManager>(function_).isNoAlias(
                                       anywhere_in(one), anywhere_in(other));
}

bool NestProofs::has_crossing_dependence(const std::vector<Access>& accesses, const Loops& chain) {
  for (const Access& store : accesses) {
    if (!store.writes()) continue;
    for (const Access& other : accesses) {
      if (!may_overlap(store, other)) continue;
      if (store.base != other.base || store.offset == nullptr || other.offset == nullptr)
        return true;
      const auto apart = small_constant(evolution_.getMinusSCEV(other.offset, store.offset));
      if (!apart) return true;
      std::vector<LoopWalk> walks;
      for (const Loop* loop : chain) {
        if (store.strides.lookup(loop) != other.strides.lookup(loop)) return true;
        const auto most = small_constant(evolution_.getConstantMaxBackedgeTakenCount(loop));
        walks.push_back({.stride = store.strides.lookup(loop),
                         .most_apart = most && *most >= 0 ? *most : kUnknownTrips});
      }
      if (may_cross(walks, {.low = 1 - other.bytes - *apart, .high = store.bytes - 1 - *apart})) {
        return true;
      }
    }
  }
  return false;
}

bool NestProofs::may_interchange(const Loop& top) {
  Loops chain = {&top};
  while (chain.back()->getSubLoops().size() == 1) chain.push_back(chain.back()->getSubLoops()[0]);
  const std::optional<std::vector<Access>> accesses = accesses_in(top);
  if (!chain.back()->isInnermost() || !accesses || !is_rectangular(chain)) return false;
  const auto only_counts = [&](const Loop* loop) {
    const auto phis = loop->getHeader()->phis();
    return llvm::hasSingleElement(phis) && is_induction(*phis.begin(), top);
  };
  const auto is_outside = [&](const Access& access) {
    return access.writes() && !chain.back()->contains(access.instruction);
  };
  return llvm::all_of(chain, only_counts) && llvm::none_of(*accesses, is_outside) &&
         llvm::none_of(llvm::drop_begin(chain),
                       [](const Loop* loop) { return is_used_after(*loop); }) &&
         !has_crossing_dependence(*accesses, chain);
}

bool NestProofs::may_jam(const Loop& outer) {
  if (outer.getSubLoops().size() != 1 || !outer.getSubLoops()[0]->isInnermost()) return false;
  const Loops chain = {&outer, outer.getSubLoops()[0]};
  const std::optional<std::vector<Access>> accesses = accesses_in(outer);
  // Each copy of the inner loop keeps its own running values, but none may come from another copy.
  return accesses && is_rectangular(chain) &&
         llvm::all_of(outer.getHeader()->phis(),
                      [&](llvm::PHINode& phi) { return is_induction(phi, outer); }) &&
         !has_crossing_dependence(*accesses, chain);
}

// Arrays with different bases are told apart by the run-time checks that the vectorizer also uses.
bool NestProofs::may_distribute(const Loop& loop) {
  const std::optional<std::vector<Access>> accesses = accesses_in(loop);
  if (loop.getNumBlocks() != 1 || !accesses || is_used_after(loop) ||
      llvm::any_of(*accesses, [](const Access& access) { return access.offset == nullptr; })) {
    return false;
  }
  for (const Access& statement : *accesses) {
    if (!statement.writes()) continue;
    const auto needed = statement_of(*statement.instruction, loop);
    for (const Access& store : *accesses) {
      const auto touches = [&](const Access& access) {
        return access.base == store.base && needed.contains(access.instruction);
      };
      if (store.writes() && &store != &statement && llvm::any_of(*accesses, touches)) return false;
    }
  }
  return true;
}

}  // namespace truecost::passes
