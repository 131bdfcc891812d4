// Searches. The arrays have a fixed size, because LLVM reads ahead only in memory that it knows.
// Flags:
#include "harness.h"

enum { kLength = 2048, kAbsent = 1 << 20 };
int32_t values[kLength];
uint8_t text[kLength], other_text[kLength];
float reals[kLength];

// The same search three times, so that each is measured and tuned on data of its own.
#define FIND(name)                         \
  KERNEL size_t name(int32_t wanted) {     \
    for (size_t i = 0; i < kLength; i++) { \
      if (values[i] == wanted) return i;   \
    }                                      \
    return kLength;                        \
  }
FIND(kernel_early_hit)
FIND(kernel_late_hit)
FIND(kernel_no_hit)

// Both exits lead to one block, and the index is used there.
KERNEL size_t kernel_one_exit_block(void) {
  size_t i = 0;
  while (i < kLength && text[i] == other_text[i]) i++;
  return i;
}

// Each exit has work of its own, and one uses the value that was found.
KERNEL int32_t kernel_two_exit_blocks(int32_t limit, uint32_t* hits, uint64_t* misses) {
  for (size_t i = 0; i < kLength; i++) {
    if (values[i] > limit) {
      ++*hits;
      return values[i];
    }
  }
  ++*misses;
  return -1;
}

// NaN is a hit, too.
KERNEL size_t kernel_first_outside(float limit) {
  for (size_t i = 0; i < kLength; i++) {
    if (!(__builtin_fabsf(reals[i]) <= limit)) return i;
  }
  return kLength;
}

int main(int argc, char** argv) {
  start(argc, argv);
  for (int32_t i = 0; i < kLength; i++) values[i] = 3 * i;
  fill_bytes(text, sizeof text);
  memcpy(other_text, text, sizeof text);
  fill_floats(reals, kLength);

  REPEAT(310000, mix(kernel_early_hit(values[call % 8])));
  report("early_hit");
  REPEAT(47000, mix(kernel_late_hit(values[kLength - 1 - call % 128])));
  report("late_hit");
  REPEAT(57000, mix(kernel_no_hit(kAbsent)));
  report("no_hit");
  REPEAT(110000, uint8_t* flipped = &text[kLength - 1 - call * 7 % 512]; *flipped ^= call & 3;
         mix(kernel_one_exit_block()); *flipped ^= call & 3);
  report("one_exit_block");
  uint32_t hits = 0;
  uint64_t misses = 0;
  REPEAT(31000, mix(kernel_two_exit_blocks(3 * kLength - call * 5 % 1024, &hits, &misses)));
  mix(hits);
  mix(misses);
  report("two_exit_blocks");
  const float limits[] = {2.14f, 3, __builtin_inff(), 4};
  REPEAT(53000, mix(kernel_first_outside(limits[call % COUNT(limits)])));
  report("first_outside");
}
