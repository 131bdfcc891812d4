#include "models/equivalents.h"

#include <fmt/core.h>

#include "models/catalogue.h"

namespace truecost {
namespace {

std::string in_c(const Lever& lever, int value) {
  const std::string& knob = lever.knob;
  const auto pragma = [](const char* hint, const auto& argument) {
    return fmt::format("#pragma clang loop {}({})", hint, argument);
  };
  if (knob.ends_with(".width")) return pragma("vectorize_width", value);
  if (knob.ends_with(".interleave")) return pragma("interleave_count", value);
  if (knob == "vectorize.fold-tail")
    return pragma("vectorize_predicate", value != 0 ? "enable" : "disable");
  if (knob == "unroll.full") return pragma("unroll", value != 0 ? "full" : "disable");
  if (knob == "unroll.count")
    return value > 1 ? pragma("unroll_count", value) : pragma("unroll", "disable");
  if (knob == "nest.unroll-and-jam") return fmt::format("#pragma unroll_and_jam({})", value);
  if (knob == "codegen.loop-alignment") return fmt::format("[[clang::code_align({})]]", value);
  if (knob == "inline.extra-threshold" && !lever.site.empty()) {
    return value > 0 ? "[[clang::always_inline]]" : "[[clang::noinline]]";
  }
  if (knob != "select.form") return "";
  return value == 0 ? "__builtin_unpredictable(CONDITION)"
                    : fmt::format("__builtin_expect(CONDITION, {})", int{value == 1});
}

std::string in_fortran(const std::string& knob, int value) {
  if (knob == "vectorize.width" && value == 1) return "!DIR$ NOVECTOR";
  if (knob == "unroll.count") return fmt::format("!DIR$ UNROLL {}", value);
  return knob == "nest.unroll-and-jam" ? fmt::format("!DIR$ UNROLL_AND_JAM {}", value) : "";
}

std::string flags_for(const Knob& knob, int value) {
  // Those whose value is the knob's.
  static const std::map<std::string_view, std::string_view> options = {
      {"vectorize.width", "-mllvm -force-vector-width"},
      {"vectorize.interleave", "-mllvm -force-vector-interleave"},
      {"vectorize.register-bits", "-mprefer-vector-width"},
      {"vectorize.max-interleave", "-mllvm -force-target-max-vector-interleave"},
      {"vectorize.max-bandwidth", "-mllvm -vectorizer-maximize-bandwidth"},
      {"vectorize.epilogue-min-width", "-mllvm -epilogue-vectorization-minimum-VF"},
      {"early-exit.width", "-mllvm -force-vector-width"},
      {"early-exit.interleave", "-mllvm -force-vector-interleave"},
      {"slp.register-bits", "-mllvm -slp-max-reg-size"},
      {"unroll.count", "-mllvm -unroll-count"},
      {"unroll.peel", "-mllvm -unroll-peel-count"},
      {"unroll.threshold", "-mllvm -unroll-threshold"},
      {"unroll.partial-threshold", "-mllvm -unroll-partial-threshold"},
      {"unroll.runtime", "-mllvm -unroll-runtime"}};
  if (options.contains(knob.name)) return fmt::format("{}={}", options.at(knob.name), value);
  if (!knob.llvm_option.empty()) return fmt::format("-mllvm -{}={}", knob.llvm_option, value);
  if (!knob.compiler_option.empty()) {
    return fmt::format("{} {}={}", knob.compiler_option_prefix, knob.compiler_option, value);
  }
  if (knob.name == "slp.enable" && value == 0) return "-fno-slp-vectorize";
  if (knob.name == "vector-combine.enable" && value == 0) return "-mllvm -disable-vector-combine";
  if (knob.name == "nest.interchange" && value == 1) return "-floop-interchange";
  if (knob.name != "nest.polly" || value == 0) return "";
  return value == 1 ? "-mllvm -polly -mllvm -polly-tiling=0"
                    : fmt::format("-mllvm -polly -mllvm -polly-default-tile-size={}", value);
}

}  // namespace

Equivalent equivalent_of(const Lever& lever, int value, bool is_fortran) {
  const Knob* knob = find_knob(lever.knob);
  if (knob == nullptr) return {};
  return {.in_source = is_fortran ? in_fortran(lever.knob, value) : in_c(lever, value),
          .flags = flags_for(*knob, value)};
}

}  // namespace truecost
