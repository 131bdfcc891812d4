// Halving search for random keys in a sorted table, written with a select that cannot be predicted.
// Build: clang-22 -O3 -march=x86-64-v3
// Best flags: -mllvm -x86-cmov-converter=false
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 1000000 };
enum { N = 4096 };
static uint32_t keys[N];

__attribute__((noinline)) size_t kernel(const uint32_t* a, size_t n, uint32_t key) {
  size_t first = 0;
  for (size_t span = n; span > 1;) {
    size_t step = span >> 1;
    first = a[first + step] <= key ? first + step : first;
    span -= step;
  }
  return first;
}

int main(void) {
  for (uint32_t i = 0; i < N; i++) keys[i] = i * 4096 + (lcg() >> 12);
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(keys, N, lcg());
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
