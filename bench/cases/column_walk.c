// A loop nest walks a grid down its columns, and the loops are not interchanged.
// Build: clang-22 -O3 -march=x86-64-v3
// Best flags: -floop-interchange -mllvm -cache-line-size=64
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 1200, ROWS = 300, COLS = 400 };
static uint32_t rain[ROWS][COLS], flow[ROWS][COLS];

__attribute__((noinline)) void kernel(uint32_t loss) {
  for (int x = 0; x < COLS; x++)
    for (int y = 0; y < ROWS; y++) flow[y][x] = (flow[y][x] >> 1) + (rain[y][x] ^ loss);
}

int main(void) {
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLS; x++) rain[y][x] = next() >> 8;
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    kernel((uint32_t)r);
    sum = sum * 31 + flow[r % ROWS][r % COLS];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
