// The shapes of code that calibration measures. Each is C with blanks, which the corpus fills in.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace truecost {

enum class Elements : std::uint8_t { kAny, kIntegers, kWords, kReals };

/// A body reads `a` and `b` of type T, computes in W, and writes `o` of type U. `m` holds flags,
/// `x` indices, and no array is touched past 8 * n + 4096 elements. F and G are random functions of
/// two W's, and K is one of the theme's sizes.
struct Family {
  std::string_view name;
  std::string_view body;
  /// Goes before the kernel. HELPER is a name of the kernel's own.
  std::string_view helper;
};

/// Three families that put the same question to one transform in different ways: the first to fit a
/// model, the second to check it, and the third to test it.
struct Theme {
  std::string_view transform;
  Elements elements = Elements::kAny;
  std::vector<int> sizes = {1};
  std::array<Family, 3> families;
};

/// For the loop vectorizer.
std::vector<Theme> loop_themes();
/// For the SLP vectorizer.
std::vector<Theme> block_themes();
/// For all other transforms.
std::vector<Theme> control_themes();

}  // namespace truecost
