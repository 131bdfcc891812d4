// C widens narrow lanes before it works on them. VectorCombine turns op(zext x, y) back into
// zext(op(x, trunc y)) where its costs say that this pays.
// Flags:
#include "harness.h"

enum { kLength = 2048 };

KERNEL void kernel_lshr_8(uint8_t* restrict out, const uint8_t* restrict x, unsigned by, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = (uint8_t)(x[i] >> (by & 7));
}

KERNEL void kernel_lshr_16(uint16_t* restrict out, const uint16_t* restrict x,
                           const uint32_t* restrict by, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = (uint16_t)(x[i] >> (by[i] & 15));
}

// The widened value has several users, and is narrowed for all of them or for none.
KERNEL void kernel_shared_zext(uint32_t* restrict out, const uint8_t* restrict x, unsigned by,
                               size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = (x[i] >> (by & 7)) * 77 + (x[i] >> (by >> 3 & 7));
}

KERNEL void kernel_and_constant(uint32_t* restrict out, const uint8_t* restrict x, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = (x[i] & 0x35) * 1000 + (x[i] >> 4);
}

KERNEL void kernel_or_two_zexts(uint32_t* restrict out, const uint8_t* restrict x,
                                const uint8_t* restrict y, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = (x[i] | y[i]) * 1000 + (x[i] >> 4) + (y[i] >> 1);
}

KERNEL void kernel_xor_constant(uint32_t* restrict out, const uint16_t* restrict x, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = (x[i] ^ 0x5a5a) * 1000 + (x[i] & 0x0ff0);
}

typedef uint32_t Lanes __attribute__((vector_size(16)));

// Shuffles of two like operations, and lanes that are extracted only to be combined.
KERNEL uint32_t kernel_shuffles(Lanes* restrict out, const Lanes* restrict x, size_t n) {
  uint32_t sum = 0;
  for (size_t i = 0; i + 1 < n; i += 2) {
    const Lanes next = x[i + 1];
    out[i] = __builtin_shufflevector(x[i] * 3, next * 5, 0, 5, 2, 7);
    sum ^= x[i][1] + next[1];
  }
  return sum;
}

static uint8_t bytes[kLength], bytes_out[kLength];
static uint16_t halves[kLength], halves_out[kLength];
static _Alignas(Lanes) uint32_t words[kLength], words_out[kLength];

#define MEASURE(name, calls, out, ...)            \
  REPEAT(calls, kernel_##name(out, __VA_ARGS__)); \
  mix_bytes(out, sizeof out);                     \
  report(#name)

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(bytes, sizeof bytes);
  fill_bytes(halves, sizeof halves);
  fill_bytes(words, sizeof words);
  MEASURE(lshr_8, 46000, bytes_out, bytes, call % 3 + 1, kLength);
  MEASURE(lshr_16, 52000, halves_out, halves, words, kLength);
  MEASURE(shared_zext, 46000, words_out, bytes, call % 3 + 26, kLength);
  MEASURE(and_constant, 54000, words_out, bytes, kLength);
  MEASURE(or_two_zexts, 32000, words_out, bytes_out, bytes, kLength);
  MEASURE(xor_constant, 54000, words_out, halves, kLength);
  REPEAT(24000, mix(kernel_shuffles((Lanes*)words_out, (const Lanes*)words, kLength / 4)));
  mix_bytes(words_out, sizeof words_out);
  report("shuffles");
}
