// Each element is mixed with the one before it, and the first with the last; only peeling one
// iteration makes the loads consecutive.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -enable-peeling-for-iv
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 60000 };
enum { N = 2048 };
static uint32_t ring[N], mixed[N];

__attribute__((noinline)) void kernel(uint32_t* restrict out, const uint32_t* restrict in, int n) {
  int before = n - 1;
  for (int i = 0; i < n; i++) {
    out[i] = (3 * in[i] + in[before]) >> 2;
    before = i;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) ring[i] = lcg();
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    ring[r % N]++;
    kernel(mixed, ring, N);
    sum = sum * 31 + mixed[r % N];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
