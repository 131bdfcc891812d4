#include "passes/compat/codegen_options.h"

#include <llvm/CodeGen/StackProtector.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "passes/compat/llvm_options.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kPrefix = "truecost-option:";

auto options_of(const Function& function) {
  return llvm::make_filter_range(function.getAttributes().getFnAttrs(), [](llvm::Attribute each) {
    return each.isStringAttribute() && each.getKindAsString().starts_with(kPrefix);
  });
}

/// The code generator takes one function through all its later passes before it starts the next.
class OptionSetter final : public llvm::FunctionPass {
 public:
  OptionSetter() : FunctionPass(identity) {}
  StringRef getPassName() const override { return "truecost-codegen-options"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override { usage.setPreservesAll(); }

  bool doInitialization(Module& module) override {
    lock_.emplace();
    if (llvm::any_of(module, [](const Function& each) { return !options_of(each).empty(); }))
      lock_->own();
    return false;
  }

  bool runOnFunction(Function& function) override {
    options_.restore();
    for (const llvm::Attribute option : options_of(function)) {
      options_.set(option.getKindAsString().drop_front(kPrefix.size()),
                   option.getValueAsString().str());
    }
    return false;
  }

  bool doFinalization(Module& /*module*/) override {
    options_.restore();
    lock_.reset();
    return false;
  }

 private:
  static inline char identity = 0;
  std::optional<OptionsLock> lock_;
  ScopedOptions options_;
};

// The stack protector is the last pass before instruction selection that has a public name.
// NOLINTNEXTLINE(cert-err58-cpp,bugprone-throwing-static-initialization): it registers as it is
// made.
const llvm::RegisterTargetPassConfigCallback kRegistration([](llvm::TargetMachine&,
                                                              llvm::PassManagerBase&,
                                                              llvm::TargetPassConfig* passes) {
  passes->insertPass(&llvm::StackProtector::ID, new OptionSetter());
});

}  // namespace

void set_codegen_option(Function& function, StringRef option, int value) {
  function.addFnAttr((kPrefix + option).str(), std::to_string(value));
}

}  // namespace truecost::passes
