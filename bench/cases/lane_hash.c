// Four independent 64-bit multiply-rotate hash lanes kept in adjacent memory (SLP has no 64-bit
// multiply on AVX2).
// Build: clang-22 -O3 -march=x86-64-v3
// Best flags: -fno-slp-vectorize
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 28000 };
enum { N = 2048 };
static uint64_t data[N];

__attribute__((noinline)) void kernel(uint64_t* restrict lane, const uint64_t* restrict p,
                                      size_t n) {
  for (size_t i = 0; i + 4 <= n; i += 4)
    for (size_t k = 0; k < 4; k++) {
      uint64_t x = lane[k] + p[i + k] * 0xd1342543de82ef95u;
      lane[k] = (x << 27 | x >> 37) * 0xaf251af3b0f025b5u;
    }
}

int main(void) {
  uint64_t lane[4] = {1, 2, 3, 4};
  for (int i = 0; i < N; i++) data[i] = lcg();
  for (int r = 0; r < REPS; r++) kernel(lane, data, N);
  uint64_t sum = ((lane[0] * 31 + lane[1]) * 31 + lane[2]) * 31 + lane[3];
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
