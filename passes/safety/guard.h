// Decides where one module's plan may act, and sees to it that results stay the bare compiler's.
//
// A knob that acts before inlining ends can move code between functions, so it needs a rehearsal of
// the whole module (certificate.h). A later one changes only its own function, which is certified
// by twins: one bare, one pinned. Either way the plan then acts on pinned code.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <memory>
#include <optional>
#include <string>

#include "passes/safety/certificate.h"
#include "passes/safety/masks.h"
#include "passes/safety/muted.h"
#include "passes/safety/pins.h"
#include "passes/unit.h"

namespace truecost::passes {

class Guard {
 public:
  /// Call before any pass has changed `module`. `certificates` is a folder, or empty. With
  /// `offers`, watched functions are certified even where they have no plan.
  Guard(Unit& unit, llvm::Module& module, Host& host, std::shared_ptr<Overlays> overlays,
        const std::string& certificates, bool offers);

  void before_pass(llvm::StringRef pass, const llvm::Any& unit);
  void after_pass(llvm::StringRef pass);

  /// Whether the module's code is to be compared with a rehearsal's, which needs to know what was
  /// inlined.
  bool checks_inlining() const { return diverges_; }
  /// Makes the function's twins, if it needs any. Call once inlining has ended.
  void prepare(llvm::Function& function);
  /// Gives the function its late hazards. Call before the first pass after that runs on it.
  void settle(llvm::Function& function);
  /// Whether all that had to stay as the bare compiler makes it has.
  bool held(llvm::Module& module);
  /// Undoes the whole plan.
  void make_bare(llvm::Module& module);
  void remove_twins();
  /// Readies the changed functions for the code generator.
  void secure(llvm::Module& module);

 private:
  struct Twins {
    llvm::Function* bare = nullptr;
    llvm::Function* pinned = nullptr;
    bool contracts = false;
    /// Whether they came out alike, and under which name that is kept.
    std::optional<bool> verdict;
    std::string verdict_name;
  };

  bool acts_early(const Override& entry) const;
  void judge_early_knobs(llvm::Module& module);
  Certificate certify(llvm::Module& module);
  void adopt_certificate(const llvm::Module& module);
  void adopt_tuned_bodies(llvm::Module& module);
  bool are_alike(const Twins& twins) const;
  bool is_pinned(const llvm::Function& function);
  Freedom freedom_of(llvm::Function& function);
  bool is_changed(const FunctionState& function) const;

  Unit& unit_;
  Host& host_;
  bool offers_;
  CertificateFolder stored_;
  Pins pins_;
  MaskTracker masks_;
  std::optional<Rehearsal> rehearsal_;
  std::optional<Certificate> certificate_;
  /// Early knobs act on a module that has freedom, and have no consent to use it.
  bool diverges_ = false;
  bool undone_ = false;

  llvm::MapVector<llvm::Function*, Twins> twins_;
  llvm::DenseSet<const llvm::Function*> pinned_twins_;
  std::optional<Muted> muted_;
  /// Before full LTO: the twins that carry tuned bodies to the link.
  std::vector<llvm::Function*> carriers_;
};

}  // namespace truecost::passes
