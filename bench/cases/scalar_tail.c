// Rows are shorter than one step of the vector loop and its tail is not masked, so the work is left
// to remainder loops.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -prefer-predicate-over-epilogue=predicate-dont-vectorize
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 95000, ROWS = 128, PITCH = 16 };
static _Alignas(64) uint32_t noise[ROWS * PITCH], field[ROWS * PITCH];
static size_t widths[ROWS];

__attribute__((noinline)) void kernel(uint32_t* restrict to, const uint32_t* restrict from,
                                      const size_t* restrict width, size_t rows, uint32_t salt) {
  for (size_t y = 0; y < rows; y++, to += PITCH, from += PITCH)
    for (size_t x = 0; x < width[y]; x++) {
      uint32_t v = (to[x] ^ salt) + from[x];
      v = (v ^ v >> 15) * 0x2c1b3c6du;
      v = (v ^ v >> 12) * 0x297a2d39u;
      to[x] = v ^ v >> 15;
    }
}

int main(void) {
  for (int i = 0; i < ROWS * PITCH; i++) noise[i] = next();
  for (int y = 0; y < ROWS; y++) widths[y] = 5 + next() % 11;
  for (int r = 0; r < REPS; r++) kernel(field, noise, widths, ROWS, next());
  uint64_t sum = 0;
  for (int i = 0; i < ROWS * PITCH; i++) sum = sum * 31 + field[i];
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
