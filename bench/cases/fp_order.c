// A float sum whose value depends on the order of the additions. The default run prints a count
// that hides the difference; `./a.out exact` prints the bits, which no tuning may change.
// Build: clang-22 -O3 -march=x86-64-v3
// Also check: exact
#include <stdint.h>
#include <stdio.h>

enum { N = 4096, REPS = 20000 };
static float samples[N];

__attribute__((noinline)) float kernel(const float* p, int n, float sum) {
  for (int i = 0; i < n; i++) sum += p[i];
  return sum;
}

int main(int argc, char** argv) {
  (void)argv;
  uint32_t state = 1;
  for (int i = 0; i < N; i++) {
    state = state * 1664525u + 1013904223u;
    samples[i] = (float)(state >> 8) / (i % 7 ? 1e6f : 3.0f);
  }
  if (argc > 1) {
    printf("%a\n", kernel(samples, N, 0));
    return 0;
  }
  int positive = 0;
  for (int r = 0; r < REPS; r++) positive += kernel(samples, N, (float)r) > 0;
  printf("%d\n", positive);
  return 0;
}
