// Decides where knobs may act after inlining. They change only their own function, which is
// certified by twins: one bare, one pinned.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "passes/safety/early_guard.h"

namespace truecost::passes {

class LateGuard {
 public:
  /// With `offers`, watched functions are certified even where they have no plan.
  LateGuard(ModulePlan& plan, Host& host, const CertificateFolder& stored, bool offers)
      : plan_(plan), host_(host), stored_(stored), offers_(offers) {}

  /// Makes the function's twins, if it needs any. Call once inlining has ended.
  void prepare(Function& function, const EarlyGuard& early);
  /// Gives the function its late hazards. Call before the first pass after that runs on it.
  void settle(Function& function);
  bool is_pinned(const Function& twin) const { return pinned_twins_.contains(&twin); }
  /// Null where it has none.
  const Function* bare_twin(Function& function) const { return twins_.lookup(&function).bare; }
  /// Before full LTO, some stay to carry tuned bodies to the link.
  void remove_twins();
  /// Call once no pass of this compile would drop those as unused.
  void hide_carriers();
  /// In the link: takes each carried body that the early hazards allow.
  void adopt_tuned_bodies(Module& module);

 private:
  struct Twins {
    Function* bare = nullptr;
    Function* pinned = nullptr;
    bool contracts = false;
    /// Whether they came out alike, and under which name that is kept.
    std::optional<bool> verdict;
    std::string verdict_name;
  };

  bool are_alike(const Twins& twins) const;

  ModulePlan& plan_;
  Host& host_;
  const CertificateFolder& stored_;
  bool offers_;
  llvm::MapVector<Function*, Twins> twins_;
  llvm::DenseSet<const Function*> pinned_twins_;
  std::vector<Function*> carriers_;
};

}  // namespace truecost::passes
