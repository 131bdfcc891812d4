// Lagged generator step: two adjacent ring cursors are wrapped, stored and then used as indices (an
// SLP pair).
// Build: clang-22 -O3 -march=x86-64-v3
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 26000000 };
enum { LEN = 55 };
struct ring {
  uint32_t head, tail;
};
static uint32_t cells[LEN];

__attribute__((noinline)) uint32_t kernel(struct ring* restrict g, uint32_t* restrict cell,
                                          uint32_t len) {
  uint32_t h = (g->head ? g->head : len) - 1;
  uint32_t t = (g->tail ? g->tail : len) - 1;
  g->head = h;
  g->tail = t;
  return cell[h] += cell[t];
}

int main(void) {
  struct ring g = {0, 24};
  for (int i = 0; i < LEN; i++) cells[i] = lcg();
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum += kernel(&g, cells, LEN);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
