// Code in which the code generator chooses between instructions, or runs out of registers.
// Flags:
#include "harness.h"

enum { kLength = 1024, kSteps = 300, kStop = 18 };

#define TWO_CASES(first, a, b) \
  case first:                  \
    a += b ^ (first + 3);      \
    break;                     \
  case first + 1:              \
    a ^= b >> (first % 7 + 1); \
    break;

KERNEL uint64_t kernel_interpreter(const uint8_t* step, uint64_t a) {
  for (uint64_t b = 1, c = 2;;) {
    switch (*step++) {
      TWO_CASES(0, a, b)
      TWO_CASES(2, b, c)
      TWO_CASES(4, c, a)
      TWO_CASES(6, a, c)
      TWO_CASES(8, b, a)
    TWO_CASES(10, c, b) TWO_CASES(12, a, a) TWO_CASES(14, b, b) TWO_CASES(16, c, c) case kStop:
      return a ^ b ^ c;
      default : __builtin_unreachable();
    }
  }
}

KERNEL uint64_t kernel_small_switch(const uint8_t* text, size_t n, uint64_t a) {
  uint64_t b = 0;
  for (size_t i = 0; i < n; i++) {
    switch (text[i] % 8) { TWO_CASES(0, a, b) TWO_CASES(2, b, a) TWO_CASES(4, a, i) }
  }
  return a + b;
}

KERNEL uint32_t kernel_separators(const uint8_t* text, size_t n, uint32_t* counts) {
  for (size_t i = 0; i < n; i++) {
    switch (text[i]) {
      case ' ':
      case '(':
      case ')':
      case ',':
        counts[i % 8]++;
    }
  }
  return counts[0];
}

KERNEL uint32_t kernel_both_tests(const uint32_t* words, size_t n, uint32_t* counts,
                                  uint32_t limit) {
  for (size_t i = 0; i < n; i++) {
    const uint32_t word = words[i];
    if ((word > limit) & ((word * word ^ word) * 77 < 1 << 24)) counts[i % 8]++;
  }
  return counts[0];
}

KERNEL size_t kernel_search(const uint32_t* sorted, size_t n, uint32_t wanted) {
  size_t low = 0;
  for (size_t high = n; low < high;) {
    const size_t middle = (low + high) / 2;
    if (sorted[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

KERNEL uint64_t kernel_crowded(const uint32_t* words, size_t n, uint64_t* totals) {
  uint64_t lanes[12];
  for (int k = 0; k < 12; k++) lanes[k] = totals[k];
  for (size_t i = 0; i + 12 < n; i += 3) {
    const uint64_t first = lanes[0] * 0x9e3779b97f4a7c15 ^ lanes[5];
#pragma clang loop unroll(full)
    for (int k = 0; k < 12; k++)
      lanes[k] = (lanes[k] ^ (0x1234567fedcba987 << k)) + (lanes[(k + 5) % 12] >> 9) + words[i + k];
    if (i % 64 == 0) totals[words[i] % 12] += first;
  }
  for (int k = 0; k < 12; k++) totals[k] ^= lanes[k];
  return lanes[0];
}

KERNEL uint32_t kernel_rare_call(const uint32_t* words, uint32_t a, uint32_t b, uint32_t c) {
  const uint32_t d = words[a % 64], e = words[b % 64];
  if (__builtin_expect(d % 4096 == 0, 0)) a += random_bits();
  return (a ^ b) + (c ^ d) * e;
}

KERNEL uint32_t kernel_products(const uint32_t* words, size_t n) {
  uint32_t sum = 0, hash = 0;
  for (size_t i = 0; i < n; i++) {
    hash = hash >> 1 ^ words[i];
    sum += hash * 29 ^ (hash >> 8) * 23 ^ (hash >> 16) * 22;
  }
  return sum;
}

KERNEL uint64_t kernel_quotients(const uint64_t* mixed, size_t n, uint64_t divisor) {
  uint64_t sum = 0;
  for (size_t i = 0; i < n; i++) sum += mixed[i] / divisor;
  return sum;
}

KERNEL uint64_t kernel_wide_shift(const uint64_t* mixed, size_t n) {
  uint64_t high = 0;
  for (size_t i = 0; i < n; i++) high = (high << 5 | mixed[i] >> 59) + mixed[i];
  return high;
}

static uint8_t text[kLength], steps[kSteps + 1];
static uint32_t words[kLength], sorted[kLength], counts[8];
static uint64_t mixed[kLength], totals[12];

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(words, sizeof words);
  for (size_t i = 0; i < kLength; i++) {
    text[i] = i % 64 ? 'a' : (uint8_t)random_bits();
    sorted[i] = (uint32_t)i << 22;
    mixed[i] = (uint64_t)random_bits() << random_bits() % 2 * 20;
  }
  for (size_t i = 0; i <= kSteps; i++) steps[i] = i < kSteps ? random_bits() % kStop : kStop;

  REPEAT(20000, mix(kernel_interpreter(steps, call)));
  report("interpreter");
  REPEAT(8000, mix(kernel_small_switch(text, kLength - call % 4, call)));
  report("small_switch");
  REPEAT(20000, mix(kernel_separators(text, kLength - call % 4, counts)));
  report("separators");
  REPEAT(10000, mix(kernel_both_tests(words, kLength - call % 4, counts, (1U << 31) + call)));
  report("both_tests");
  REPEAT(250000, mix(kernel_search(sorted, kLength - call % 4, (uint32_t)checksum)));
  report("search");
  REPEAT(6000, mix(kernel_crowded(words, kLength - call % 4, totals)));
  report("crowded");
  REPEAT(4000000, mix(kernel_rare_call(words, call, call / 2, call / 4)));
  report("rare_call");
  REPEAT(10000, mix(kernel_products(words, kLength - call % 4)));
  report("products");
  REPEAT(4000, mix(kernel_quotients(mixed, kLength - call % 4, 1000 + call)));
  report("quotients");
  REPEAT(15000, mix(kernel_wide_shift(mixed, kLength - call % 4)));
  report("wide_shift");
}
