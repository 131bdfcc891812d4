// Joins pieces of one to three bytes; the copy loop becomes a call of memcpy.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -disable-loop-idiom-memcpy
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 12000 };
enum { N = 1024 };
static uint8_t pool[4 * N], length[N], joined[4 * N];

__attribute__((noinline)) size_t kernel(uint8_t* restrict out, const uint8_t* restrict in,
                                        const uint8_t* restrict len, size_t n) {
  size_t used = 0;
  for (size_t i = 0; i < n; i++) {
    size_t k = len[i];
    for (size_t j = 0; j < k; j++) out[used + j] = in[4 * i + j];
    used += k;
  }
  return used;
}

int main(void) {
  for (int i = 0; i < 4 * N; i++) pool[i] = (uint8_t)(lcg() >> 12);
  for (int i = 0; i < N; i++) length[i] = (uint8_t)(i % 8 == 7 ? 3 : i % 4 == 1 ? 2 : 1);
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    pool[r % (4 * N)]++;
    size_t used = kernel(joined, pool, length, N);
    sum = sum * 31 + joined[(size_t)r % used] + used;
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
