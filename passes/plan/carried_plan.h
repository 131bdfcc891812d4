// A function's plan as it travels in the IR to link-time optimization, since lld gives a plugin no
// options.
#pragma once

#include "passes/plan/function_state.h"
#include "passes/plan/plan_file.h"

namespace truecost::passes {

bool carries_plan(const Function& function);

class CarriedPlans {
 public:
  /// At the end of a compile.
  void hand_over(const FunctionState& state, Function& function);
  /// In the link. The state gets the names from before the linker renamed anything.
  void take_over(const Function& function, FunctionState& state);
  /// Whether steering by those taken over may change one of LLVM's own options for a while.
  bool may_set_options() const;

 private:
  /// Most functions have only the model, whose text is long.
  std::map<std::vector<const Override*>, std::string> texts_;
  std::map<const llvm::Metadata*, PlanFile> parsed_;
};

}  // namespace truecost::passes
