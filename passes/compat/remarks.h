// Reads what passes say of their work, and decides how much of that the user sees.
#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <optional>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

using Remark = llvm::DiagnosticInfoOptimizationBase;

/// The value of a remark's argument; empty where it has none of that name.
inline StringRef remark_text(const Remark& remark, StringRef key) {
  for (const Remark::Argument& argument : remark.getArgs()) {
    if (argument.Key == key) return argument.Val;
  }
  return "";
}

inline std::optional<int> remark_number(const Remark& remark, StringRef key) {
  int number = 0;
  if (remark_text(remark, key).getAsInteger(10, number)) return std::nullopt;
  return number;
}

/// The block that a remark is about, if it is about one. It may have been deleted.
inline const BasicBlock* remark_block(const Remark& remark) {
  const auto* in_ir = dyn_cast<llvm::DiagnosticInfoIROptimization>(&remark);
  return in_ir == nullptr ? nullptr
                          : llvm::dyn_cast_or_null<BasicBlock>(
                                static_cast<const Value*>(in_ir->getCodeRegion()));
}

/// Fails the compile, if there is an error.
inline void report(const Module& module, llvm::Error error) {
  if (error) module.getContext().emitError("truecost: " + llvm::toString(std::move(error)));
}

class RemarkListener {
 public:
  virtual ~RemarkListener() = default;
  /// Asked each time that a pass is about to word a remark.
  virtual bool wants_remarks() = 0;
  virtual void on_remark(const Remark& /*remark*/) {}
  /// Whether the remark is there only because of the plan, so that the user must not see it.
  virtual bool caused(const Remark& /*remark*/) const { return false; }
};

/// Stands in for a context's diagnostic handler for as long as it lives.
class DiagnosticTap {
 public:
  /// What is said of a copy of the user's code is muted, errors included.
  enum Output : std::uint8_t { kAsUsual, kMuted };

  DiagnosticTap(llvm::LLVMContext& context, Output output, RemarkListener* listener = nullptr)
      : context_(context), original_(context.getDiagnosticHandler()) {
    context.setDiagnosticHandler(
        std::make_unique<Handler>(output == kMuted ? nullptr : original_.get(), listener));
  }
  // lld's handler prints every remark that is not filtered for it.
  ~DiagnosticTap() { context_.setDiagnosticHandler(std::move(original_), /*RespectFilters=*/true); }

 private:
  struct Handler final : llvm::DiagnosticHandler {
    Handler(DiagnosticHandler* user, RemarkListener* listener) : user(user), listener(listener) {}

    // This alone makes passes build their remarks. A pass that finds remarks enabled under its own
    // name analyzes more, and the inliner may then decide differently.
    bool isAnyRemarkEnabled() const override {
      return (listener && listener->wants_remarks()) || (user && user->isAnyRemarkEnabled());
    }
    bool isAnalysisRemarkEnabled(StringRef pass) const override {
      return filter().isAnalysisRemarkEnabled(pass);
    }
    bool isMissedOptRemarkEnabled(StringRef pass) const override {
      return filter().isMissedOptRemarkEnabled(pass);
    }
    bool isPassedOptRemarkEnabled(StringRef pass) const override {
      return filter().isPassedOptRemarkEnabled(pass);
    }
    const DiagnosticHandler& filter() const { return user ? *user : plain; }

    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
      const auto* remark = dyn_cast<Remark>(&diagnostic);
      if (listener && remark && diagnostic.getSeverity() == llvm::DS_Remark) {
        listener->on_remark(*remark);
        if (!remark->isEnabled() || listener->caused(*remark)) return true;
      }
      if (user) user->HasErrors |= HasErrors;
      return !user || user->handleDiagnostics(diagnostic);
    }

    DiagnosticHandler plain;
    /// Null if muted.
    DiagnosticHandler* user;
    RemarkListener* listener;
  };

  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::DiagnosticHandler> original_;
};

}  // namespace truecost::passes
