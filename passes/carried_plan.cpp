#include "passes/carried_plan.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Metadata.h>

#include <array>

namespace truecost::passes {
namespace {

// Another layout needs another name, since objects outlive a version of the plugin.
constexpr llvm::StringLiteral kKind = "truecost.plan.2";
constexpr std::array kTexts = {&CarriedPlan::name, &CarriedPlan::unit, &CarriedPlan::fingerprint,
                               &CarriedPlan::overrides};
constexpr std::array kFlags = {&CarriedPlan::watched, &CarriedPlan::observed,
                               &CarriedPlan::has_model};

}  // namespace

void carry(llvm::Function& function, const CarriedPlan& plan) {
  llvm::LLVMContext& context = function.getContext();
  llvm::SmallVector<llvm::Metadata*> fields;
  for (const auto text : kTexts) fields.push_back(llvm::MDString::get(context, plan.*text));
  for (const auto flag : kFlags)
    fields.push_back(llvm::MDString::get(context, plan.*flag ? "1" : ""));
  function.setMetadata(kKind, llvm::MDTuple::get(context, fields));
}

std::optional<CarriedPlan> carried_by(const llvm::Function& function) {
  const llvm::MDNode* fields = function.getMetadata(kKind);
  if (fields == nullptr) return std::nullopt;
  auto read = [fields, index = 0U]() mutable {
    return llvm::cast<llvm::MDString>(fields->getOperand(index++))->getString();
  };
  CarriedPlan plan;
  for (const auto text : kTexts) plan.*text = read();
  for (const auto flag : kFlags) plan.*flag = !read().empty();
  return plan;
}

}  // namespace truecost::passes
