#include "models/plan/equivalents.h"

#include <fmt/format.h>

#include "models/plan/catalogue.h"
#include "models/plan/scalar_knobs.h"

namespace truecost {
namespace {

std::string in_c(const OverrideKey& key, int value) {
  KnobId knob = key.knob;
  const auto pragma = [](const char* hint, const auto& argument) {
    return fmt::format("#pragma clang loop {}({})", hint, argument);
  };
  if (knob == knob::kVectorizeWidth || knob == knob::kEarlyExitWidth)
    return pragma("vectorize_width", value);
  if (knob == knob::kVectorizeInterleave || knob == knob::kEarlyExitInterleave)
    return pragma("interleave_count", value);
  if (knob == knob::kVectorizeFoldTail)
    return pragma("vectorize_predicate", value != 0 ? "enable" : "disable");
  if (knob == knob::kUnrollFull) return pragma("unroll", value != 0 ? "full" : "disable");
  if (knob == knob::kUnrollCount)
    return value > 1 ? pragma("unroll_count", value) : pragma("unroll", "disable");
  if (knob == knob::kNestUnrollAndJam) return fmt::format("#pragma unroll_and_jam({})", value);
  if (knob == knob::kCodegenLoopAlignment) return fmt::format("[[clang::code_align({})]]", value);
  if (knob == knob::kInlineExtraThreshold && !key.site.empty()) {
    return value > 0 ? "[[clang::always_inline]]" : "[[clang::noinline]]";
  }
  if (knob != knob::kSelectForm) return "";
  return value == 0 ? "__builtin_unpredictable(CONDITION)"
                    : fmt::format("__builtin_expect(CONDITION, {})", int{value == 1});
}

std::string in_fortran(KnobId knob, int value) {
  if (knob == knob::kVectorizeWidth && value == 1) return "!DIR$ NOVECTOR";
  if (knob == knob::kUnrollCount) return fmt::format("!DIR$ UNROLL {}", value);
  return knob == knob::kNestUnrollAndJam ? fmt::format("!DIR$ UNROLL_AND_JAM {}", value) : "";
}

std::string flags_for(KnobId knob, int value) {
  // Those whose value is the knob's.
  static const std::map<KnobId, std::string_view> options = {
      {knob::kVectorizeWidth, "-mllvm -force-vector-width"},
      {knob::kVectorizeInterleave, "-mllvm -force-vector-interleave"},
      {knob::kVectorizeRegisterBits, "-mprefer-vector-width"},
      {knob::kVectorizeMaxInterleave, "-mllvm -force-target-max-vector-interleave"},
      {knob::kVectorizeMaxBandwidth, "-mllvm -vectorizer-maximize-bandwidth"},
      {knob::kVectorizeEpilogueMinWidth, "-mllvm -epilogue-vectorization-minimum-VF"},
      {knob::kEarlyExitWidth, "-mllvm -force-vector-width"},
      {knob::kEarlyExitInterleave, "-mllvm -force-vector-interleave"},
      {knob::kSlpRegisterBits, "-mllvm -slp-max-reg-size"},
      {knob::kInlineHotThreshold, "-mllvm -hot-callsite-threshold"},
      {knob::kUnrollCount, "-mllvm -unroll-count"},
      {knob::kUnrollPeel, "-mllvm -unroll-peel-count"},
      {knob::kUnrollThreshold, "-mllvm -unroll-threshold"},
      {knob::kUnrollPartialThreshold, "-mllvm -unroll-partial-threshold"},
      {knob::kUnrollRuntime, "-mllvm -unroll-runtime"}};
  if (options.contains(knob)) return fmt::format("{}={}", options.at(knob), value);
  if (knob == knob::kLoopLibraryCall) value = 1 - value;
  if (!knob->llvm_option.empty()) return fmt::format("-mllvm -{}={}", knob->llvm_option, value);
  std::string flags;
  for (const auto& [name, word] : option_settings(knob, value))
    flags += fmt::format("{}-mllvm -{}={}", flags.empty() ? "" : " ", name, word);
  if (!flags.empty()) return value == knob->llvm_value() ? "" : flags;
  if (!knob->cpu_feature.empty())
    return fmt::format("-Xclang -target-feature -Xclang {}{}", "-+"[value], knob->cpu_feature);
  if (knob == knob::kTuningCpu && value > 0)
    return fmt::format("-mtune={}", knob::kTunedCpus.at(value - 1));
  if (!knob->compiler_option.empty()) {
    return fmt::format("{} {}={}", knob->compiler_option_prefix, knob->compiler_option, value);
  }
  if (knob == knob::kSlpEnable && value == 0) return "-fno-slp-vectorize";
  if (knob == knob::kVectorCombineEnable && value == 0) return "-mllvm -disable-vector-combine";
  if (knob == knob::kNestInterchange && value == 1) return "-floop-interchange";
  if (knob != knob::kNestPolly || value == 0) return "";
  return value == 1 ? "-mllvm -polly -mllvm -polly-tiling=0"
                    : fmt::format("-mllvm -polly -mllvm -polly-default-tile-size={}", value);
}

}  // namespace

Equivalent equivalent_of(const OverrideKey& key, int value, bool is_fortran) {
  return {.in_source = is_fortran ? in_fortran(key.knob, value) : in_c(key, value),
          .flags = flags_for(key.knob, value)};
}

}  // namespace truecost
