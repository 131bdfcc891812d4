// Layers of templates that cost nothing once inlined. It uses no standard header, because parsing
// those would take longer than the rest of the compile.
// Flags: -std=c++20
#include "harness.h"

constexpr size_t kLength = 512;

// Expression templates, as in a linear algebra library.
struct Vector {
  const float* data;
  float operator[](size_t i) const { return data[i]; }
};

template <class Left, class Right, class Op>
struct Binary {
  Left left;
  Right right;
  float operator[](size_t i) const { return Op()(left[i], right[i]); }
};

template <class Left, class Right>
auto operator+(Left left, Right right) {
  return Binary<Left, Right, decltype([](float a, float b) { return a + b; })>{left, right};
}

template <class Left, class Right>
auto operator*(Left left, Right right) {
  return Binary<Left, Right, decltype([](float a, float b) { return a * b; })>{left, right};
}

extern "C" KERNEL void kernel_expression(float* __restrict out, Vector x, Vector y, size_t n) {
  const auto expression = (x + y) * x + y * y * x;
  for (size_t i = 0; i < n; i++) out[i] = expression[i];
}

// A sorting network that is unrolled by recursion, and so grows past the threshold.
template <size_t First, size_t Size, class T, class Less>
void exchange_pairs(T* items, Less less) {
  if constexpr (First + 1 < Size) {
    const T a = items[First];
    const T b = items[First + 1];
    items[First] = less(b, a) ? b : a;
    items[First + 1] = less(b, a) ? a : b;
    exchange_pairs<First + 2, Size>(items, less);
  }
}

template <size_t Size, size_t Passes = Size, class T, class Less>
void sort_network(T* items, Less less) {
  if constexpr (Passes > 0) {
    exchange_pairs<Passes % 2, Size>(items, less);
    sort_network<Size, Passes - 1>(items, less);
  }
}

struct Ascending {
  bool operator()(uint32_t a, uint32_t b) const { return a < b; }
};

extern "C" KERNEL uint32_t kernel_medians(const uint32_t* in, size_t n) {
  constexpr size_t kWindow = 7;
  uint32_t sum = 0;
  for (size_t i = 0; i + kWindow <= n; i++) {
    uint32_t window[kWindow];
    for (size_t k = 0; k < kWindow; k++) window[k] = in[i + k];
    sort_network<kWindow>(window, Ascending());
    sum += window[kWindow / 2];
  }
  return sum;
}

// A state that stays in registers only if every stage is inlined.
template <unsigned Stages>
struct Pipeline {
  uint32_t state = Stages;
  Pipeline<Stages - 1> rest;
  void push(uint32_t value) {
    state = (state >> 1) + (value ^ Stages);
    rest.push(value + state);
  }
  uint32_t result() const { return state ^ rest.result(); }
};

template <>
struct Pipeline<0> {
  void push(uint32_t) {}
  uint32_t result() const { return 0; }
};

extern "C" KERNEL uint32_t kernel_pipeline(const uint32_t* in, size_t n) {
  Pipeline<12> pipeline;
  for (size_t i = 0; i < n; i++) pipeline.push(in[i]);
  return pipeline.result();
}

static float x[kLength], y[kLength], reals_out[kLength];
static uint32_t words[kLength];

int main(int argc, char** argv) {
  start(argc, argv);
  fill_floats(x, kLength);
  fill_floats(y, kLength);
  fill_bytes(words, sizeof words);
  REPEAT(160000, kernel_expression(reals_out, {x}, {y}, kLength));
  mix_floats(reals_out, kLength);
  report("expression");
  REPEAT(36000, mix(kernel_medians(words, kLength - call % 4)));
  report("medians");
  REPEAT(1600, mix(kernel_pipeline(words, kLength - call % 4)));
  report("pipeline");
}
