// Each 64-bit division gets a test for 32-bit operands, which mispredicts on sizes of mixed
// magnitude.
// Build: clang-22 -O3 -march=native
// Best flags: -Xclang -target-feature -Xclang -idivq-to-divl
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 70, N = 1 << 18 };
static uint64_t bytes[N];
static uint32_t micros[N];

__attribute__((noinline)) uint64_t kernel(const uint64_t* size, const uint32_t* time, size_t n) {
  uint64_t mix = 0;
  for (size_t i = 0; i < n; i++) mix = (mix << 1 | mix >> 63) ^ (size[i] / time[i]);
  return mix;
}

int main(void) {
  for (int i = 0; i < N; i++) {
    bytes[i] = (uint64_t)next() * 2;
    micros[i] = 1000 + (next() >> 8);
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    bytes[r] += 7;
    sum = sum * 31 + kernel(bytes, micros, N);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
