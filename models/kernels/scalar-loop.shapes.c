// Loops whose speed is decided before any vectorizer sees them.
// Flags:
#include "harness.h"

enum { kLength = 1024, kRowLength = 1040, kRows = 4096 };

struct Settings {
  int curve, invert, dither, clip, swap;
  uint32_t gain, limit;
};

KERNEL void kernel_settings(uint32_t* restrict out, const uint32_t* restrict in, size_t n,
                            struct Settings with) {
  for (size_t i = 0; i < n; i++) {
    uint32_t level = in[i];
    if (with.curve == 1) level = level / (with.gain | 1);
    if (with.curve == 2) level = level * with.gain >> 8;
    if (with.curve == 3) level = level % (with.gain | 1) + in[n - 1 - i];
    if (with.invert) level = 65535 - level;
    if (with.dither) level += in[i / 2] % (with.limit | 1);
    if (with.clip && level > with.limit) level = (level - with.limit) / (with.gain | 1);
    if (with.swap) level = __builtin_bswap32(level) / (with.limit | 1);
    out[i] = level;
  }
}

KERNEL void kernel_ring(uint32_t* restrict out, const uint32_t* restrict in, int n) {
  for (int i = 0, before = n - 1; i < n; before = i++) out[i] = in[i] - (in[before] >> 1);
}

uint8_t lengths[8] = {1, 2, 1, 1, 1, 2, 1, 3};

KERNEL size_t kernel_short_copies(uint8_t* restrict out, const uint8_t* restrict in, size_t n) {
  size_t used = 0;
  for (size_t i = 0; i < n; i += 4) {
    const size_t length = lengths[i / 4 % 8];
    for (size_t j = 0; j < length; j++) out[used + j] = in[i + j];
    used += length;
  }
  return used;
}

KERNEL uint32_t kernel_long_test(const uint32_t* in, uint32_t* counts, uint32_t hash, size_t n) {
  for (size_t i = 0;; i++) {
    hash = (hash ^ in[i]) * 0x9e3779b1, hash ^= hash >> 15, hash *= 0x85ebca6b;
    hash ^= hash >> 13, hash += in[i + 1] >> 3, hash ^= hash << 7, hash -= in[i + 2] & 0xfff;
    if (i + 3 >= n) return hash;
    if (i % 4 == 0) counts[hash % 8]++;
    counts[8] += hash;
  }
}

KERNEL uint32_t kernel_many_invariants(const uint32_t* restrict in, const uint32_t* restrict key,
                                       size_t n) {
  uint32_t hash = 0;
  for (size_t i = 0; i < n; i++) {
#pragma clang loop unroll(full)
    for (int k = 0; k < 16; k++) hash = (hash >> 1 ^ key[k]) + in[i];
  }
  return hash;
}

KERNEL uint32_t kernel_int_counter(const uint32_t* in, int n, int step) {
  uint32_t hash = 0;
  for (int i = 0; i < n; i++) hash = (hash >> 1) + in[i] * (uint32_t)i + in[(i + step) % kLength];
  return hash;
}

KERNEL uint32_t kernel_column(const uint32_t (*grid)[kRowLength], size_t column, size_t rows) {
  uint32_t hash = 0;
  for (size_t row = 0; row < rows; row++) {
    hash ^= grid[row][column];
    for (int round = 0; round < 12; round++) hash = (hash ^ hash >> 7) + 0x9e3779b1;
  }
  return hash;
}

KERNEL size_t kernel_common_prefix(const uint8_t* one, const uint8_t* other, size_t n) {
  for (size_t i = 0; i < n; i++) {
    if (one[i] != other[i]) return i * 3;
  }
  return 1;
}

static uint32_t in[kLength], out[kLength], counts[9], grid[kRows][kRowLength];
struct Settings settings = {.curve = 2, .invert = 1, .gain = 77, .limit = 60000};

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(in, sizeof in);
  for (size_t row = 0; row < kRows; row++) grid[row][row % kRowLength] = random_bits();

  REPEAT(7000, kernel_settings(out, in, kLength - call % 4, settings));
  mix_bytes(out, sizeof out);
  report("settings");
  REPEAT(25000, kernel_ring(out, in, kLength - call % 4));
  mix_bytes(out, sizeof out);
  report("ring");
  REPEAT(20000, mix(kernel_short_copies((uint8_t*)out, (uint8_t*)in, kLength - call % 4)));
  mix_bytes(out, sizeof out);
  report("short_copies");
  REPEAT(2500, mix(kernel_long_test(in, counts, call, kLength - call % 4)));
  mix_bytes(counts, sizeof counts);
  report("long_test");
  REPEAT(800, mix(kernel_many_invariants(in, in + call % 4, kLength - call % 4)));
  report("many_invariants");
  REPEAT(12000, mix(kernel_int_counter(in, kLength - call % 4, call % 7)));
  report("int_counter");
  REPEAT(200, mix(kernel_column(grid, call * 48 % kRowLength, kRows - call % 4)));
  report("column");
  memcpy(out, in, sizeof in / 4);
  REPEAT(25000, mix(kernel_common_prefix((uint8_t*)in, (uint8_t*)out, kLength + call % 4)));
  report("common_prefix");
}
