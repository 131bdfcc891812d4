// A running hash takes an expensive detour on rare input; the well-predicted branch becomes a
// select on the critical path.
// Build: clang-22 -O3 -march=x86-64-v3
// Best flags: -mllvm -x86-cmov-converter-force-all
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 7700 };
enum { N = 4096 };
static uint8_t text[N];

__attribute__((noinline)) uint32_t kernel(const uint8_t* p, size_t n, uint32_t h) {
  for (size_t i = 0; i < n; i++) {
    h += p[i];
    if (p[i] == 0) h = h * 2654435761u + 1;
  }
  return h;
}

int main(void) {
  for (int i = 0; i < N; i++) text[i] = (uint8_t)(i % 512 == 511 ? 0 : 1 + (lcg() >> 17));
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(text, N, (uint32_t)r);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
