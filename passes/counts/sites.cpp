#include "passes/counts/sites.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace truecost::passes {
namespace {

constexpr std::size_t kSiteDigits = 6;
constexpr int kMostWorkInTrivial = 24;

bool has_varying_size(const llvm::CallBase& call) {
  const StringRef callee = call.getCalledOperand()->getName();
  return (isa<llvm::MemIntrinsic>(call) || callee == "memcmp" || callee == "bcmp") &&
         call.arg_size() > 2 && !isa<llvm::Constant>(call.getArgOperand(2));
}

std::optional<SiteKind> kind_of(const Instruction& instruction) {
  if (isa<llvm::BranchInst, llvm::SwitchInst, llvm::IndirectBrInst>(instruction) &&
      instruction.getNumSuccessors() > 1)
    return SiteKind::kBranch;
  const auto* select = dyn_cast<llvm::SelectInst>(&instruction);
  if (select != nullptr && !select->getCondition()->getType()->isVectorTy())
    return SiteKind::kSelect;
  const auto* call = dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return std::nullopt;
  if (call->isIndirectCall()) return SiteKind::kCallee;
  return has_varying_size(*call) ? std::optional(SiteKind::kSize) : std::nullopt;
}

std::string digits_of_sites(Function& function) {
  std::string shape;
  for (const auto& [instruction, kind] : sites_of(function)) {
    shape += static_cast<char>('a' + static_cast<int>(kind));
    if (kind == SiteKind::kBranch) shape += std::to_string(instruction->getNumSuccessors());
  }
  return to_hex(hash_text(shape)).substr(0, kSiteDigits);
}

}  // namespace

std::vector<CountedSite> sites_of(Function& function) {
  std::vector<CountedSite> sites;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (const std::optional<SiteKind> kind = kind_of(instruction))
      sites.push_back({&instruction, *kind});
  }
  return sites;
}

bool is_trivial(Function& function) {
  // The front end keeps every variable in memory.
  const auto is_work = [](const Instruction& each) {
    return !isa<llvm::AllocaInst, llvm::LoadInst, llvm::StoreInst, llvm::LifetimeIntrinsic>(each);
  };
  return function.isDiscardableIfUnused() && !function.hasAddressTaken() &&
         !function.hasFnAttribute(llvm::Attribute::NoInline) &&
         llvm::count_if(llvm::instructions(function), is_work) <= kMostWorkInTrivial &&
         llvm::none_of(llvm::instructions(function),
                       [](const Instruction& each) { return kind_of(each).has_value(); });
}

std::string counts_fingerprint(Hash source, Function& function) {
  return to_hex(source).substr(kSiteDigits) + digits_of_sites(function);
}

bool has_sites_of(StringRef fingerprint, Function& function) {
  return fingerprint.empty() || fingerprint.ends_with(digits_of_sites(function));
}

}  // namespace truecost::passes
