#include "passes/compat/codegen_options.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/StackProtector.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/InitializePasses.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

#if LLVM_VERSION_MAJOR >= 21
#include <llvm/Target/RegisterTargetPassConfigCallback.h>
#endif

#include <map>

#include "passes/compat/llvm_options.h"

namespace truecost::passes {
namespace {

constexpr StringLiteral kOption = "truecost-option:";
constexpr StringLiteral kSkip = "truecost-skip:";

auto attributes_of(const Function& function, StringRef prefix) {
  return llvm::make_filter_range(
      function.getAttributes().getFnAttrs(), [prefix](llvm::Attribute each) {
        return each.isStringAttribute() && each.getKindAsString().starts_with(prefix);
      });
}

/// Before LLVM 21 the gate was told a pass's title, where it is now told its argument.
StringRef gated_name(StringRef pass) {
  return llvm::StringSwitch<StringRef>(pass)
      .Case("Branch Probability Basic Block Placement", "block-placement")
      .Case("Early Machine Loop Invariant Code Motion", "early-machinelicm")
      .Case("Machine code sinking", "machine-sink")
      .Default(pass);
}

/// The settings of the function that is being compiled, for as long as its module is.
class Settings final : public llvm::OptPassGate {
 public:
  explicit Settings(Module& module)
      : context_(module.getContext()), users_gate_(context_.getOptPassGate()) {
    if (any_has(module, kOption)) lock_.own();
    if (any_has(module, kSkip)) context_.setOptPassGate(*this);
  }
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;
  ~Settings() override { context_.setOptPassGate(users_gate_); }

  void take_from(Function& function) {
    attributes_ = function.getAttributes();
    options_.restore();
    std::string all;
    for (const llvm::Attribute option : attributes_of(function, kOption)) {
      options_.set(option.getKindAsString().drop_front(kOption.size()),
                   option.getValueAsString().str());
      all += option.getAsString();
    }
    if (!all.empty()) give_own_subtarget(function, all);
  }

  bool isEnabled() const override { return true; }
#if LLVM_VERSION_MAJOR >= 21
  bool shouldRunPass(StringRef pass, StringRef code) const override { return runs(pass, code); }
#else
  bool shouldRunPass(StringRef pass, StringRef code) override { return runs(pass, code); }
#endif

 private:
  bool runs(StringRef pass, StringRef code) const {
    return !attributes_.hasFnAttr((kSkip + gated_name(pass)).str()) &&
           (!users_gate_.isEnabled() || users_gate_.shouldRunPass(pass, code));
  }

  static bool any_has(const Module& module, StringRef prefix) {
    return llvm::any_of(module,
                        [&](const Function& each) { return !attributes_of(each, prefix).empty(); });
  }

  /// A subtarget reads some options when it is made, and LLVM keeps one for each spelling of the
  /// features. Empty features change only the spelling.
  static void give_own_subtarget(Function& function, const std::string& options) {
    // Guarded by the OptionsLock.
    static std::map<std::string, std::size_t> spellings;
    const std::size_t commas = spellings.try_emplace(options, spellings.size() + 1).first->second;
    const llvm::Attribute features = function.getFnAttribute("target-features");
    if (!features.isValid()) return;
    function.addFnAttr("target-features",
                       features.getValueAsString().rtrim(',').str() + std::string(commas, ','));
  }

  llvm::LLVMContext& context_;
  llvm::OptPassGate& users_gate_;
  llvm::AttributeList attributes_;
  OptionsLock lock_;
  ScopedOptions options_;
};

/// The code generator takes one function through all passes up to the next that needs the whole
/// module, before it starts another.
class SettingsPass final : public llvm::FunctionPass {
 public:
  using Shared = std::shared_ptr<std::optional<Settings>>;

  explicit SettingsPass(Shared settings) : FunctionPass(identity), settings_(std::move(settings)) {}

  StringRef getPassName() const override { return "truecost-codegen-options"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override { usage.setPreservesAll(); }

  bool runOnFunction(Function& function) override {
    std::optional<Settings>& settings = *settings_;
    if (!settings) settings.emplace(*function.getParent());
    const llvm::AttributeList before = function.getAttributes();
    settings->take_from(function);
    return function.getAttributes() != before;
  }

  bool doFinalization(Module& /*module*/) override {
    settings_->reset();
    return false;
  }

 private:
  static inline char identity = 0;
  Shared settings_;
};

#if LLVM_VERSION_MAJOR >= 21
// These two have public names. The first runs before strength reduction. AArch64 then has passes on
// the whole module, and the second is the last before instruction selection.
void add_settings_passes(llvm::TargetMachine& /*machine*/, llvm::PassManagerBase& /*manager*/,
                         llvm::TargetPassConfig* passes) {
  const auto settings = std::make_shared<std::optional<Settings>>();
  passes->insertPass(&llvm::AtomicExpandID, new SettingsPass(settings));
  passes->insertPass(&llvm::StackProtector::ID, new SettingsPass(settings));
}

const llvm::RegisterTargetPassConfigCallback kRegistration(add_settings_passes);

void prepare_pipeline(const Module& /*module*/) {}
#else
// No pass can be added, so ours takes the place of one that only serves a kind of garbage
// collector.
void prepare_pipeline(const Module& module) {
  for (const Function& function : module) {
    if (function.hasGC())
      module.getContext().emitError("truecost: the code has a garbage collector");
  }
  static const bool replaced = [] {
    llvm::PassRegistry& passes = *llvm::PassRegistry::getPassRegistry();
    llvm::initializeShadowStackGCLoweringPass(passes);
    const_cast<llvm::PassInfo*>(passes.getPassInfo(&llvm::ShadowStackGCLoweringID))
        ->setNormalCtor([]() -> llvm::Pass* {
          return new SettingsPass(std::make_shared<std::optional<Settings>>());
        });
    return true;
  }();
  static_cast<void>(replaced);
}
#endif

}  // namespace

void set_codegen_option(Function& function, StringRef option, StringRef word) {
  prepare_pipeline(*function.getParent());
  function.addFnAttr((kOption + option).str(), word);
}

void skip_codegen_pass(Function& function, StringRef pass) {
  prepare_pipeline(*function.getParent());
  function.addFnAttr((kSkip + pass).str());
}

}  // namespace truecost::passes
