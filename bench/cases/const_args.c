// A function that is not inlined is called with two sets of constants; no copy is made for them, so
// it divides at run time.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -force-specialization
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 1500 };
enum { N = 1024 };
static uint32_t values[N];

__attribute__((noinline)) static uint64_t kernel(const uint32_t* p, size_t n, uint32_t base,
                                                 int digits) {
  uint64_t h = 0;
  for (size_t i = 0; i < n; i++) {
    uint32_t v = p[i];
    for (int d = 0; d < digits; d++) {
      h += (v % base) << d;
      v /= base;
    }
  }
  return h;
}

int main(void) {
  for (int i = 0; i < N; i++) values[i] = lcg();
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    values[r % N]++;
    sum = sum * 31 + kernel(values, N, 10, 7) + kernel(values, N, 16, 6);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
