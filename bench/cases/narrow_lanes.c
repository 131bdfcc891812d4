// Shifts 8-bit samples right by a count known only at run time. C widens each byte to 32 bits
// first; VectorCombine could narrow the shift back to 8-bit lanes, but its costs say that this does
// not pay.
// Build: clang-22 -O3 -march=x86-64-v3
// Best plan: narrow_lanes.json
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 300000 };
enum { N = 8192 };
static uint8_t samples[N], scaled[N];

__attribute__((noinline)) void kernel(uint8_t* restrict out, const uint8_t* restrict in, size_t n,
                                      unsigned bits) {
  for (size_t i = 0; i < n; i++) out[i] = (uint8_t)(in[i] >> (bits & 7));
}

int main(int argc, char** argv) {
  (void)argv;
  size_t n = N - (size_t)(argc > 1); /* keeps the length out of the compiler's sight */
  for (int i = 0; i < N; i++) samples[i] = (uint8_t)(lcg() >> 16);
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    samples[lcg() % N] = (uint8_t)r;
    kernel(scaled, samples, n, lcg() >> 16);
    sum = sum * 31 + scaled[lcg() % N];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
