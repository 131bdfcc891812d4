// A sample loop tests several settings that never change in it; the body is too large for LLVM to
// unswitch them all.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -unswitch-threshold=500
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 14000 };
enum { N = 2048 };
struct settings {
  int mode, invert, clip, dither, swap;
  uint32_t gain, limit;
};
static uint32_t input[N], noise[N], output[N];
struct settings chosen = {2, 1, 0, 0, 0, 77, 60000};

__attribute__((noinline)) void kernel(uint32_t* restrict out, const uint32_t* restrict in,
                                      const uint32_t* restrict extra, size_t n, struct settings s) {
  for (size_t i = 0; i < n; i++) {
    uint32_t v = in[i];
    switch (s.mode) {
      case 0:
        v = v * s.gain >> 8;
        break;
      case 1:
        v = (v * v >> 16) * s.gain >> 8;
        break;
      case 2:
        v = v + (v >> 2) + s.gain;
        break;
      case 3:
        v = v / (s.gain | 1);
        break;
      case 4:
        v = (v ^ v >> 3) * 9 + extra[i];
        break;
    }
    if (s.invert) v = 65535 - v;
    if (s.dither) v += extra[i] % (s.limit | 1);
    if (s.clip) v = v > s.limit ? s.limit + (v - s.limit) / (s.gain | 1) : v;
    if (s.swap) v = (v & 0xff00ff) << 8 | (v >> 8 & 0xff00ff);
    out[i] = v;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) {
    input[i] = lcg() >> 8;
    noise[i] = lcg();
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    input[r % N]++;
    kernel(output, input, noise, N, chosen);
    sum = sum * 31 + output[r % N];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
