// Scales and offsets a byte buffer in 16-byte groups; the fixed inner loop is unrolled before the
// outer one is vectorized.
// Build: clang-22 -O3 -march=x86-64-v3
// Best flags: -mllvm -unroll-count=4
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 12000 };
enum { GROUPS = 512 };
static uint8_t row[GROUPS * 16], tint[16];

__attribute__((noinline)) void kernel(uint8_t* restrict px, const uint8_t* restrict t,
                                      size_t groups) {
  for (size_t g = 0; g < groups; g++, px += 16)
    for (int k = 0; k < 16; k++) px[k] = (uint8_t)(t[k] + (uint16_t)(px[k] * (255 - t[k])) / 255);
}

int main(void) {
  for (int i = 0; i < GROUPS * 16; i++) row[i] = (uint8_t)(lcg() >> 16);
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    tint[r & 15] = (uint8_t)(lcg() >> 20);
    uint32_t at = lcg() % (GROUPS * 16);
    sum = sum * 31 + row[at];
    row[at] = (uint8_t)r;
    kernel(row, tint, GROUPS);
  }
  for (int i = 0; i < GROUPS * 16; i++) sum = sum * 31 + row[i];
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
