#include "models/calibration/corpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "models/calibration/families.h"

namespace truecost {
namespace {

/// Of the inputs, the arithmetic and the output.
using Types = std::array<std::string_view, 3>;

constexpr std::array<Types, 13> kAnyTypes = {{{"f32", "f32", "f32"},
                                              {"u8", "u32", "u32"},
                                              {"i32", "i32", "i32"},
                                              {"f64", "f64", "f64"},
                                              {"u8", "u8", "u8"},
                                              {"i16", "i32", "i16"},
                                              {"u64", "u64", "u64"},
                                              {"f32", "f64", "f64"},
                                              {"u8", "i32", "u8"},
                                              {"u32", "u32", "u32"},
                                              {"u8", "f32", "f32"},
                                              {"u16", "u16", "u16"},
                                              {"i32", "i64", "i64"}}};
constexpr std::array<Types, 8> kIntegerTypes = {{{"u8", "u32", "u32"},
                                                 {"i32", "i32", "i32"},
                                                 {"i16", "i32", "i32"},
                                                 {"u64", "u64", "u64"},
                                                 {"u8", "u8", "u8"},
                                                 {"u32", "u64", "u64"},
                                                 {"u16", "u16", "u16"},
                                                 {"u8", "u64", "u64"}}};
constexpr std::array<Types, 2> kWordTypes = {{{"u32", "u32", "u32"}, {"u64", "u64", "u64"}}};
constexpr std::array<Types, 4> kRealTypes = {
    {{"f32", "f32", "f32"}, {"f64", "f64", "f64"}, {"u8", "f32", "f32"}, {"f32", "f64", "f64"}}};

// Steps of a random function: t is the value so far, y the second argument and c a small number.
// The common ones are listed twice.
constexpr std::array kIntegerOpenings = {
    "x + y", "x - y", "x ^ y", "x * y", "x + y * {c}", "x > y ? x - y : y - x", "x < y ? x : y"};
constexpr std::array kIntegerSteps = {
    "t + {c}",  "t + y",        "t ^ x",           "t >> {c}",     "t >> {c}",
    "t * 1{c}", "t * 2{c}",     "t << {c} | 1",    "t ^ t >> {c}", "t > 9{c} ? 9{c} : t",
    "t / 1{c}", "t >> (y & 7)", "t & y | x & {c}", "t * y + {c}"};
// No step can overflow or divide by zero, so no result is a NaN, whose bits are not defined.
constexpr std::array kRealOpenings = {"x + y", "x - y", "x * y", "x * {c} + y", "x < y ? x : y"};
constexpr std::array kRealSteps = {"t + {c}",
                                   "t - y",
                                   "t * (W)0.{c}",
                                   "t * (W)0.{c} + x",
                                   "t * (W)1.{c} - y",
                                   "t + x",
                                   "t > {c} ? {c} : t",
                                   "t / (y * y + {c})",
                                   "__builtin_elementwise_abs(t)",
                                   "__builtin_elementwise_sqrt(__builtin_elementwise_abs(t))"};

/// The standard's distributions differ between libraries, and its engines do not.
class Dice {
 public:
  explicit Dice(std::string_view name) : seed_(name.begin(), name.end()), engine_(seed_) {}

  unsigned below(std::size_t bound) { return engine_() % bound; }
  std::string step(std::span<const char* const> choices) {
    const char* text = choices[below(choices.size())];
    return fmt::format(fmt::runtime(text), fmt::arg("c", 2 + below(5)));
  }

 private:
  std::seed_seq seed_;
  std::mt19937 engine_;
};

std::string random_function(const std::string& name, bool real, Dice& dice) {
  using Steps = std::span<const char* const>;
  std::string text = fmt::format("INLINE W {}(W x, W y) {{ W t = {};", name,
                                 dice.step(real ? Steps(kRealOpenings) : Steps(kIntegerOpenings)));
  for (unsigned steps = dice.below(4); steps > 0; --steps) {
    text += fmt::format(" t = {};", dice.step(real ? Steps(kRealSteps) : Steps(kIntegerSteps)));
  }
  return text + " return t; }";
}

std::span<const Types> types_for(Elements elements) {
  if (elements == Elements::kAny) return kAnyTypes;
  if (elements == Elements::kReals) return kRealTypes;
  return elements == Elements::kIntegers ? std::span<const Types>(kIntegerTypes) : kWordTypes;
}

int narrowest_bits(const Family& family, std::string_view input, std::string_view output) {
  const auto bits = [](std::string_view type) { return std::stoi(std::string(type.substr(1))); };
  const auto reads = [&](const char* array) {
    return family.body.find(array) != std::string::npos;
  };
  return std::min({bits(input), bits(output), reads("m[") ? 8 : 64, reads("x[") ? 32 : 64});
}

Kernel make_kernel(const Theme& theme, KernelRole role, std::size_t turn, int copy) {
  const Family& family = theme.families.at(static_cast<std::size_t>(role));
  const std::span<const Types> choices = types_for(theme.elements);
  const auto& [input, arithmetic, output] = choices[turn % choices.size()];
  const std::string name = fmt::format("{}_{}", family.name, copy);
  Dice dice(name);
  const bool real = arithmetic.starts_with('f');
  const std::string first = random_function(name + "_f", real, dice);
  const std::string second = random_function(name + "_g", real, dice);
  const int size = theme.sizes[turn % theme.sizes.size()];
  return {.name = name,
          .family = family.name,
          .transform = theme.transform,
          .role = role,
          .pool = pool_of(input),
          .narrowest_bits = narrowest_bits(family, input, output),
          .level = 2 + static_cast<int>(dice.below(2)),
          .source = fmt::format(R"(
#define T {1}
#define W {2}
#define U {3}
#define K {4}
#define F {0}_f
#define G {0}_g
#define HELPER {0}_helper
{5}
{6}
{7}
KERNEL({0}) {{ {8} }}
)",
                                name, input, arithmetic, output, size, first, second, family.helper,
                                family.body)};
}

}  // namespace

Pool pool_of(std::string_view type) {
  if (type == "f32") return Pool::kFloats;
  return type == "f64" ? Pool::kDoubles : Pool::kIntegers;
}

std::vector<Kernel> generate_corpus(int copies) {
  std::vector<Kernel> corpus;
  std::size_t first_turn = 0;
  const auto add = [&](const std::vector<Theme>& themes, int each) {
    for (const Theme& theme : themes) {
      for (const KernelRole role : {KernelRole::kFit, KernelRole::kCheck, KernelRole::kTest}) {
        for (int copy = 0; copy < each; ++copy) {
          corpus.push_back(make_kernel(theme, role, first_turn + copy, copy));
        }
      }
      first_turn += each;
    }
  };
  add(loop_themes(), copies);
  add(block_themes(), copies);
  add(control_themes(), std::max(1, copies / 2));
  return corpus;
}

std::string_view corpus_prelude() {
  return R"c(
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef float f32;
typedef double f64;
#define INLINE static inline __attribute__((always_inline))
#define KERNEL(name) void name(U* restrict o, const T* restrict a, const T* restrict b, \
                               const u8* restrict m, const i32* restrict x, long n)
#define LOOP for (long i = 0; i < n; i++)
#define EACH(j, count) _Pragma("clang loop unroll(full)") for (int j = 0; j < (count); j++)
#define REPEAT(count, step) EACH(repeat, count) { step }
#define AS_WRITTEN _Pragma("clang loop vectorize(disable) interleave(disable) unroll(disable)")
#define BLOCKS AS_WRITTEN for (long i = 0; i <= n / 4; i++)
#define MATRICES AS_WRITTEN for (long i = 0; i <= n / 64; i++)
#define FENCE __asm__ volatile("" : : "r"(o) : "memory")
)c";
}

}  // namespace truecost
