// Finds a plan's overrides for one file's functions, and remembers which it found.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "passes/plan/function_state.h"
#include "passes/plan/plan_file.h"

namespace truecost::passes {

class OverrideMatcher {
 public:
  OverrideMatcher(const PlanFile& plan, const Module& module, std::string unit);

  bool empty() const { return !names_functions() && for_file_.empty() && by_isa_.empty(); }
  bool names_functions() const { return !by_function_.empty() || has_counts(); }
  bool has_counts() const { return !counts_.empty(); }
  bool has_counts(StringRef function) const { return counts_.contains(function); }
  bool names(StringRef function) const { return by_function_.contains(function); }
  const std::vector<const Override*>& for_file() const { return for_file_; }

  /// Gives the function its overrides. It needs its fingerprint if the plan names it.
  void match(FunctionState& function);
  /// Those for its counts_fingerprint, or null.
  const Override* match_counts(const FunctionState& function);

  /// Each override that names a function here, and whether all for that function are stale.
  const std::vector<std::pair<const Override*, bool>>& staleness() const { return staleness_; }
  /// The overrides of files and functions that were given to some code.
  const std::set<const Override*>& matched() const { return matched_; }
  /// Those that name this file and one of its functions, whether or not that exists.
  std::vector<const Override*> own_entries() const;
  /// Empty until an override of a file or function matches.
  std::string stamp() const;
  /// Empty until a model is applied.
  std::string model_stamp() const;

  /// Those of knobs that this compiler does not have.
  const std::vector<const Override*>& unavailable() const { return unavailable_; }

 private:
  std::vector<const Override*> unavailable_;
  std::string unit_;
  llvm::StringMap<std::vector<const Override*>> by_function_;
  llvm::StringMap<std::vector<const Override*>> counts_;
  std::vector<const Override*> for_file_;
  llvm::StringMap<std::vector<const Override*>> by_isa_;
  std::set<const Override*> matched_;
  std::set<std::string> modelled_isas_;
  std::vector<std::pair<const Override*, bool>> staleness_;
};

}  // namespace truecost::passes
