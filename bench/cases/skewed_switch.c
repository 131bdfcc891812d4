// A small switch in which one case is nearly always taken goes through a jump table.
// Build: clang-22 -O3 -march=native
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

enum { REPS = 6000 };
enum { N = 4096 };
static uint8_t kind[N];
static uint32_t size[N];

__attribute__((noinline)) uint64_t kernel(const uint8_t* k, const uint32_t* s, size_t n,
                                          uint64_t h) {
  uint64_t mark = 0;
  for (size_t i = 0; i < n; i++) switch (k[i]) {
      case 0:
        mark = h;
        break;
      case 1:
        h += s[i];
        break;
      case 2:
        h ^= mark >> 3;
        break;
      case 3:
        h = h * 9 + s[i];
        break;
      case 4:
        mark += s[i];
        break;
      case 5:
        h -= mark;
        break;
    }
  return h + mark;
}

int main(void) {
  for (int i = 0; i < N; i++) {
    kind[i] = (uint8_t)(lcg() >> 20 ? 1 : (lcg() >> 8) % 6);
    size[i] = lcg();
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(kind, size, N, (uint64_t)r);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
