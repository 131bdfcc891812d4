// What LLVM's tables charge for a piece of code, operation by operation.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>
#include <string>

#include "models/plan/catalogue.h"
#include "passes/compat/llvm_names.h"

namespace truecost::passes {

class PriceTally {
 public:
  /// All empty for the instructions that no cost knob covers.
  struct Item {
    KnobId knob;
    std::string op;
    std::string type;

    auto operator<=>(const Item&) const = default;
  };
  struct Amount {
    double count = 0;
    double cost = 0;
  };

  /// Adds one iteration. Like the vectorizer, it counts a conditional block half.
  void add(const Loop& loop, const llvm::DominatorTree& dominators,
           const llvm::TargetTransformInfo& tables);
  void divide(double iterations);

  const std::map<Item, Amount>& items() const { return items_; }
  double total() const;

 private:
  std::map<Item, Amount> items_;
};

}  // namespace truecost::passes
