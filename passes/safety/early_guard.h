// Decides where knobs may act before inlining ends. They can move code between functions, so they
// need a rehearsal of the whole module, and its certificate.
#pragma once

#include "passes/plan/module_plan.h"
#include "passes/safety/certificate.h"

namespace truecost::passes {

class EarlyGuard {
 public:
  EarlyGuard(ModulePlan& plan, Host& host, const CertificateFolder& stored)
      : plan_(plan), host_(host), stored_(stored) {}

  /// Gives each function its early hazards. With `offers`, it certifies even where there is no
  /// plan.
  void judge(Module& module, bool offers);
  /// By the certificate that it has, since the module is no longer as the front end wrote it.
  void judge_again(const Module& module);
  bool has_certificate() const { return certificate_.has_value(); }
  /// Early knobs act on a module that has freedom, and have no consent to use it.
  bool diverges() const { return diverges_; }

  /// Whether the function is as the bare compiler makes it, if it has to be. `body` is the function
  /// or a twin, without late knobs.
  bool held(const Function& function, const Function& body);
  /// Undoes the whole plan.
  void make_bare(Module& module);
  /// Keeps the linker from taking another file's copy of the function, if that was not rehearsed.
  void keep_own_copy(Function& function) const;

 private:
  /// Sets the hazards that hold with no certificate. Returns whether the plan has early knobs, and
  /// nothing where no certificate is of use.
  std::optional<bool> set_hazards(const Module& module);
  Certificate certify(Module& module);
  void adopt_certificate(const Module& module);

  ModulePlan& plan_;
  Host& host_;
  const CertificateFolder& stored_;
  std::optional<Rehearsal> rehearsal_;
  std::optional<Certificate> certificate_;
  bool diverges_ = false;
};

}  // namespace truecost::passes
