// Keeps from the user what passes say about a copy of their code.
#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LLVMContext.h>

#include <functional>
#include <memory>

namespace truecost::passes {

class Muted {
 public:
  using Listener = std::function<void(const llvm::DiagnosticInfoOptimizationBase&)>;

  explicit Muted(llvm::LLVMContext& context, Listener listener = {})
      : context_(context), original_(context.getDiagnosticHandler()) {
    context_.setDiagnosticHandler(std::make_unique<Handler>(std::move(listener)));
  }
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
  // lld's handler prints every remark that is not filtered for it.
  ~Muted() { context_.setDiagnosticHandler(std::move(original_), /*RespectFilters=*/true); }

 private:
  class Handler final : public llvm::DiagnosticHandler {
   public:
    explicit Handler(Listener listener) : listener_(std::move(listener)) {}

    bool isAnyRemarkEnabled() const override { return listener_ != nullptr; }
    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
      const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&diagnostic);
      if (remark != nullptr && listener_) listener_(*remark);
      return true;
    }

   private:
    Listener listener_;
  };

  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::DiagnosticHandler> original_;
};

}  // namespace truecost::passes
