// A multiply is fused into the addition that carries a sum, which lengthens the critical path (the
// products are exact here, so the result is the same).
// Build: clang-22 -O3 -march=native
// Best flags: -ffp-contract=off
// Out of reach: on other code those flags change results
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 32000, N = 2048 };
static float left[N], right[N];

__attribute__((noinline)) double kernel(const float* a, const float* b, size_t n) {
  double energy = 0;
  for (size_t i = 0; i < n; i++) energy += (double)a[i] * (double)b[i];
  return energy;
}

int main(void) {
  for (int i = 0; i < N; i++) {
    left[i] = (float)(next() >> 12) / 1024;
    right[i] = (float)(next() >> 12) / 4096;
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    left[r % N] += 1;
    sum = sum * 31 + (uint64_t)kernel(left, right, N);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
