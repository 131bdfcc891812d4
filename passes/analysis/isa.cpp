#include "passes/analysis/isa.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

#include <array>

#include "passes/analysis/identity.h"
#include "passes/compat/renamed.h"

namespace truecost::passes {
namespace {

constexpr std::array kPricedFeatures = {
    "avx", "bmi",  "f16c",    "fma",  "gfni",     "lzcnt", "popcnt", "sse",       "ssse3",
    "xop", "bf16", "dotprod", "i8mm", "fullfp16", "neon",  "sve",    "soft-float"};
constexpr std::size_t kHashDigits = 8;

StringRef text_of(const Function& function, StringRef attribute) {
  return function.getFnAttribute(attribute).getValueAsString();
}

/// Null where LLVM lacks the target.
std::unique_ptr<llvm::MCSubtargetInfo> subtarget_of(const Function& function) {
  return make_subtarget(*function.getParent(), text_of(function, "target-cpu"),
                        text_of(function, "target-features"));
}

std::string name_isa(const Function& function) {
  std::string features = triple_of(*function.getParent()).getArchName().str();
  features += text_of(function, "prefer-vector-width");
  if (const auto subtarget = subtarget_of(function)) {
    for (const llvm::SubtargetFeatureKV& feature : subtarget->getEnabledProcessorFeatures()) {
      const StringRef name = feature.Key;
      if (llvm::any_of(kPricedFeatures, [&](const char* kind) { return name.starts_with(kind); })) {
        features += ' ' + name.str();
      }
    }
  }
  StringRef tuning = text_of(function, "tune-cpu");
  if (tuning.empty()) tuning = text_of(function, "target-cpu");
  // As the x86 code generator has it.
  if (tuning.empty() || tuning == "x86-64") tuning = "generic";
  return tuning.str() + ':' + to_hex(hash_text(features)).substr(0, kHashDigits);
}

}  // namespace

bool has_x86_feature(const Function& function, StringRef feature) {
  // flang names the CPU and leaves its features implied.
  const auto subtarget = subtarget_of(function);
  if (!subtarget) return false;
  if (const StringRef tuning = text_of(function, "tune-cpu"); !tuning.empty()) {
    subtarget->setDefaultFeatures(text_of(function, "target-cpu"), tuning,
                                  text_of(function, "target-features"));
  }
  return subtarget->checkFeatures(feature);
}

const std::string& IsaNames::of(const Function& function) {
  const auto identity = [&](StringRef attribute) {
    return function.getFnAttribute(attribute).getRawPointer();
  };
  std::string& name = known_[{identity("target-cpu"), identity("target-features"),
                              identity("tune-cpu"), identity("prefer-vector-width")}];
  if (name.empty()) name = name_isa(function);
  return name;
}

}  // namespace truecost::passes
