// A load is replaced by a value carried from the previous iteration, which keeps the loop from
// being vectorized.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -enable-load-in-loop-pre=false
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 95000, N = 1500 };
static uint32_t inflow[N + 1], outflow[N + 1], level[N + 1], slope[N + 1];

__attribute__((noinline)) void kernel(uint32_t* restrict in, uint32_t* restrict out,
                                      const uint32_t* restrict h, const uint32_t* restrict s,
                                      size_t n) {
  for (size_t i = 0; i < n; i++) {
    out[i] += h[i] * s[i];
    in[i + 1] ^= h[i + 1] * s[i + 1] + 3;
  }
}

int main(void) {
  for (int i = 0; i <= N; i++) {
    level[i] = next();
    slope[i] = next();
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    level[r % N] = next();
    kernel(inflow, outflow, level, slope, N);
    sum = sum * 31 + inflow[r % N] + outflow[r % N];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
