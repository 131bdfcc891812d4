// A hot loop makes a virtual call that has only one implementation.
// Build: clang++-22 -O3 -march=native
// Best with: PGO
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 7000 };
enum { N = 4096 };
static uint32_t samples[N];

struct Curve {
  virtual uint32_t at(uint32_t x) const = 0;
};
struct Ramp : Curve {
  uint32_t slope = 3, offset = 0;
  uint32_t at(uint32_t x) const override { return (x * slope >> 2) + offset; }
};

__attribute__((noinline)) uint64_t kernel(const Curve& curve, const uint32_t* p, size_t n) {
  uint64_t h = 0;
  for (size_t i = 0; i < n; i++) h += curve.at(p[i]);
  return h;
}

int main() {
  for (int i = 0; i < N; i++) samples[i] = lcg();
  Ramp ramp;
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    ramp.offset = (uint32_t)r;
    sum = sum * 31 + kernel(ramp, samples, N);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
