// Shows a pass's remarks to a steering, and leaves what the user sees as it was.
#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>

#include <memory>

#include "passes/steering.h"

namespace truecost::passes {

class RemarkTap {
 public:
  RemarkTap(llvm::LLVMContext& context, Steering& steering)
      : context_(context), original_(context.getDiagnosticHandler()) {
    context_.setDiagnosticHandler(std::make_unique<Handler>(*original_, steering));
  }
  RemarkTap(const RemarkTap&) = delete;
  RemarkTap& operator=(const RemarkTap&) = delete;
  // lld's handler prints every remark that is not filtered for it.
  ~RemarkTap() { context_.setDiagnosticHandler(std::move(original_), /*RespectFilters=*/true); }

 private:
  class Handler final : public llvm::DiagnosticHandler {
   public:
    Handler(DiagnosticHandler& original, Steering& steering)
        : original_(original), steering_(steering) {}

    // This alone makes passes build their remarks. A pass that finds remarks enabled under its own
    // name analyzes more, and the inliner may then decide differently.
    bool isAnyRemarkEnabled() const override { return true; }
    bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override {
      return original_.isAnalysisRemarkEnabled(pass);
    }
    bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override {
      return original_.isMissedOptRemarkEnabled(pass);
    }
    bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
      return original_.isPassedOptRemarkEnabled(pass);
    }

    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
      const auto* remark = llvm::dyn_cast<Remark>(&diagnostic);
      if (remark != nullptr && diagnostic.getSeverity() == llvm::DS_Remark) {
        steering_.on_remark(*remark);
        if (!remark->isEnabled() || steering_.caused(*remark)) return true;
      }
      original_.HasErrors |= HasErrors;
      return original_.handleDiagnostics(diagnostic);
    }

   private:
    DiagnosticHandler& original_;
    Steering& steering_;
  };

  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::DiagnosticHandler> original_;
};

}  // namespace truecost::passes
