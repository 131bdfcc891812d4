// Finds the first element above a limit in a fixed-size global array (an early-exit loop).
// Build: clang-22 -O3 -march=x86-64-v3
// Best flags: -mllvm -force-vector-width=8 -mllvm -force-vector-interleave=4
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 110000 };
enum { N = 4096 };
int32_t samples[N];

__attribute__((noinline)) size_t kernel(int32_t limit) {
  for (size_t i = 0; i < N; i++)
    if (samples[i] > limit) return i;
  return N;
}

int main(void) {
  for (int i = 0; i < N; i++) samples[i] = (int32_t)(lcg() >> 14);
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    uint32_t at = N / 2 + (lcg() >> 13);
    int32_t old = samples[at];
    samples[at] = 5000;
    sum = sum * 31 + kernel(2000 + (r & 1023));
    samples[at] = old;
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
