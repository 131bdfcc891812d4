// The kernels that calibration measures: each family with several types, sizes and random
// arithmetic.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

/// What a family is for. A model is proposed from the first kind, and an override is kept only if
/// it helps the second. The third plays no part until the model is complete.
enum class KernelRole : std::uint8_t { kFit, kCheck, kTest };

/// What a function's input arrays hold.
enum class Pool : std::uint8_t { kIntegers, kFloats, kDoubles };

struct Kernel {
  /// Its symbol. A helper's is the same with "_helper".
  std::string name;
  std::string_view family;
  std::string_view transform;
  KernelRole role = KernelRole::kFit;
  Pool pool = Pool::kIntegers;
  /// Of the elements that it loads and stores.
  int narrowest_bits = 8;
  /// It is compiled at -O2 or -O3.
  int level = 3;
  /// C, to follow corpus_prelude().
  std::string source;
};

inline constexpr int kFullCorpusCopies = 12;

/// Always the same for a number of copies, which is the kernels in a vectorizer's family.
std::vector<Kernel> generate_corpus(int copies);
std::string_view corpus_prelude();

Pool pool_of(std::string_view type);

}  // namespace truecost
