// Loops that differ in how they reach memory, in their types and in their length.
// Flags: -fno-math-errno
#include "harness.h"

enum { kLength = 1021, kShort = 14 };

KERNEL void kernel_dense(float* out, const float* x, const float* y, float scale, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = scale * x[i] + __builtin_fabsf(y[i]);
}

KERNEL void kernel_interleaved(int32_t* restrict out, const int32_t* restrict rgb, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = (rgb[3 * i] >> 2) ^ (rgb[3 * i + 1] >> 1) ^ rgb[3 * i + 2];
}

KERNEL void kernel_strided(uint32_t* restrict out, const uint32_t* restrict in, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] += in[9 * i] * 5;
}

KERNEL uint32_t kernel_indexed(const uint32_t* table, const int32_t* index, size_t n) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) sum += table[index[i]];
  return sum;
}

KERNEL void kernel_conditional(float* restrict out, const float* restrict x,
                               const float* restrict y, size_t n) {
  for (size_t i = 0; i < n; i++) {
    if (x[i] > 0) out[i] = x[i] - y[i];
  }
}

KERNEL int32_t kernel_narrow(const int8_t* x, const uint8_t* y, size_t n) {
  int32_t sum = 0;
  for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

// The rows may overlap, so a vector loop needs a check that so few iterations hardly repay.
KERNEL void kernel_short_fixed(uint32_t* out, const uint32_t* in, size_t rows) {
  for (size_t row = 0; row < rows; row++, out += kShort, in += kShort) {
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < kShort; i++) out[i] += in[i] >> 3;
  }
}

KERNEL void kernel_short_varying(uint32_t* restrict out, const uint32_t* restrict in, size_t rows) {
  for (size_t n = 1; n <= rows; in += n, n++) {
    for (size_t i = 0; i < n; i++) out[i] += in[i];
  }
}

// Its value depends on the order of the additions, which no plan may change.
KERNEL float kernel_ordered_sum(const float* x, const float* y, size_t n) {
  float sum = -0.0f;
  for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static float x[kLength], y[kLength], reals[kLength];
static uint32_t words[9 * kLength], sums[kLength];
static int32_t indices[kLength];

int main(int argc, char** argv) {
  start(argc, argv);
  fill_floats(x, kLength);
  fill_floats(y, kLength);
  fill_bytes(words, sizeof words);
  for (size_t i = 0; i < kLength; i++) indices[i] = (int32_t)(random_bits() % kLength);

  REPEAT(60000, kernel_dense(reals, x, y, 1.1f, kLength));
  mix_floats(reals, kLength);
  report("dense");
  REPEAT(30000, kernel_interleaved((int32_t*)sums, (const int32_t*)words, kLength));
  mix_bytes(sums, sizeof sums);
  report("interleaved");
  REPEAT(7400, kernel_strided(sums, words, kLength));
  mix_bytes(sums, sizeof sums);
  report("strided");
  REPEAT(8000, mix(kernel_indexed(words, indices, kLength - call % 8)));
  report("indexed");
  REPEAT(70000, kernel_conditional(reals, x, y, kLength));
  mix_floats(reals, kLength);
  report("conditional");
  REPEAT(22000, mix(kernel_narrow((const int8_t*)words, (const uint8_t*)sums, sizeof sums)));
  report("narrow");
  REPEAT(7200, kernel_short_fixed(sums, words, kLength / kShort));
  mix_bytes(sums, sizeof sums);
  report("short_fixed");
  REPEAT(17000, kernel_short_varying(sums, words, 40));
  mix_bytes(sums, sizeof sums);
  report("short_varying");
  REPEAT(1900, mix(bits_of(kernel_ordered_sum(x, y, kLength - call % 16))));
  report("ordered_sum");
}
