// Inner loops of fixed length, recurrences, and loops whose first iterations differ.
// Flags:
#include "harness.h"

enum { kLength = 1024, kTaps = 5, kRounds = 48 };

// Once unrolled, the inner loop is gone and the outer one is vectorized.
KERNEL void kernel_filter(float* restrict out, const float* restrict in, const float* restrict taps,
                          size_t n) {
  for (size_t i = 0; i + kTaps <= n; i++) {
    float sum = 0;
    for (size_t k = 0; k < kTaps; k++) sum += in[i + k] * taps[k];
    out[i] = sum;
  }
}

// Here the inner loop is the one that should be vectorized.
KERNEL void kernel_blocks(uint16_t* restrict data, const uint16_t* restrict key, size_t blocks) {
  for (size_t block = 0; block < blocks; block++, data += 8) {
    for (size_t k = 0; k < 8; k++) data[k] = (uint16_t)((data[k] ^ key[k]) * 3 + 1);
  }
}

// Too large to be unrolled fully by default, though its constants would then fold.
KERNEL uint32_t kernel_rounds(const uint32_t* words, uint32_t a) {
  uint32_t b = ~a;
  for (uint32_t round = 0; round < kRounds; round++) {
    const uint32_t sum = a + words[round * 5 % 16] + round * round * 0x9e3779b9u;
    a = b ^ (sum >> (round % 7 + 3));
    b = __builtin_rotateleft32(sum, round % 13 + 1) + words[round * 3 % 16];
  }
  return a ^ b;
}

KERNEL void kernel_prefix_sum(uint32_t* restrict out, const uint32_t* restrict in, size_t n) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) out[i] = sum += in[i];
}

KERNEL void kernel_smooth(float* restrict out, const float* restrict in, size_t n) {
  float level = -0.0f;
  for (size_t i = 0; i < n; i++) out[i] = level = 0.75f * level + in[i];
}

// Unrolling turns the rotation of the three values into renaming.
KERNEL uint32_t kernel_rotating(const uint32_t* in, size_t n) {
  uint32_t a = 1, b = 2, c = 3;
  for (size_t i = 0; i < n; i++) {
    const uint32_t next = (a ^ in[i]) + (b >> 1);
    a = b;
    b = c;
    c = next;
  }
  return a + b + c;
}

// Peeling removes the test.
KERNEL void kernel_warm_up(uint32_t* restrict out, const uint32_t* restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] = i < 3 ? in[i] : in[i] - in[i - 3];
}

static float signal_in[kLength], signal_out[kLength];
static const float taps[kTaps] = {0.1f, -0.3f, 0.9f, -0.0f, 0.2f};
static uint32_t words[kLength], words_out[kLength];
static uint16_t halves[kLength], key[8];

int main(int argc, char** argv) {
  start(argc, argv);
  fill_floats(signal_in, kLength);
  fill_bytes(words, sizeof words);
  fill_bytes(halves, sizeof halves);
  fill_bytes(key, sizeof key);

  REPEAT(47000, kernel_filter(signal_out, signal_in, taps, kLength));
  mix_floats(signal_out, kLength);
  report("filter");
  REPEAT(77000, kernel_blocks(halves, key, kLength / 8 - call % 2));
  mix_bytes(halves, sizeof halves);
  report("blocks");
  REPEAT(47000, mix(kernel_rounds(words + call % 64, (uint32_t)call)));
  report("rounds");
  REPEAT(15000, kernel_prefix_sum(words_out, words, kLength - call % 4));
  mix_bytes(words_out, sizeof words_out);
  report("prefix_sum");
  REPEAT(4000, kernel_smooth(signal_out, signal_in, kLength - call % 4));
  mix_floats(signal_out, kLength);
  report("smooth");
  REPEAT(15000, mix(kernel_rotating(words, kLength - call % 8)));
  report("rotating");
  REPEAT(130000, kernel_warm_up(words_out, words, kLength - call % 4));
  mix_bytes(words_out, sizeof words_out);
  report("warm_up");
}
