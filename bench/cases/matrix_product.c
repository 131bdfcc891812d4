// Multiplies two 16x16 double matrices with clang's matrix type (LowerMatrixIntrinsics picks the
// tiling).
// Build: clang-22 -O3 -march=x86-64-v3 -fenable-matrix
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 150000 };
enum { D = 16 };
typedef double mat __attribute__((matrix_type(D, D)));
static mat left, right, out;

__attribute__((noinline)) void kernel(mat* restrict c, const mat* restrict a,
                                      const mat* restrict b) {
  *c = *a * *b;
}

/* Elements are reached through bytes so that main never copies a whole matrix. */
static void put(mat* m, size_t at, double x) {
  __builtin_memcpy((char*)m + at * sizeof x, &x, sizeof x);
}
static uint64_t get(const mat* m, size_t at) {
  double x;
  __builtin_memcpy(&x, (const char*)m + at * sizeof x, sizeof x);
  return (uint64_t)x;
}

int main(void) {
  for (size_t i = 0; i < D * D; i++) { /* whole numbers: exact in any order */
    put(&left, i, (double)(lcg() >> 16));
    put(&right, i, (double)(lcg() >> 16));
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    put(&left, lcg() >> 16, (double)(r & 255));
    kernel(&out, &left, &right);
    sum = sum * 31 + get(&out, (size_t)r % (D * D));
  }
  for (size_t i = 0; i < D * D; i++) sum = sum * 31 + get(&out, i);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
