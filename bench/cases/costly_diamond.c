// Both arms of a random if-else are just over the speculation budget, so the branch stays and
// mispredicts.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -two-entry-phi-node-folding-threshold=20
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 80, N = 1 << 18 };
static uint32_t events[N];

__attribute__((noinline)) uint32_t kernel(const uint32_t* event, size_t n, uint32_t state) {
  for (size_t i = 0; i < n; i++) {
    uint32_t e = event[i];
    if (e & 256)
      state = (state ^ (e >> 3)) + (e * 9 | 5);
    else
      state = (state - (e << 2)) ^ ((e >> 11) & 0x7777);
  }
  return state;
}

int main(void) {
  for (int i = 0; i < N; i++) events[i] = next();
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(events, N, (uint32_t)r);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
