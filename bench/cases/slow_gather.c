// Table lookups are vectorized with gather instructions that cost more than plain loads.
// Build: clang-22 -O3 -march=native
// Best flags: -mno-gather
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 30000, N = 2048, KINDS = 512 };
struct item {
  int64_t price, tax, weight;
};
static struct item catalog[KINDS];
static uint32_t orders[N];

__attribute__((noinline)) int64_t kernel(const struct item* items, const uint32_t* order,
                                         size_t n) {
  int64_t total = 0;
  for (size_t i = 0; i < n; i++) {
    const struct item* it = &items[order[i]];
    total += (it->price + it->tax) ^ it->weight;
  }
  return total;
}

int main(void) {
  for (int i = 0; i < KINDS; i++) {
    catalog[i].price = next();
    catalog[i].tax = next() >> 4;
    catalog[i].weight = next() >> 12;
  }
  for (int i = 0; i < N; i++) orders[i] = next() % KINDS;
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    orders[r % N] = next() % KINDS;
    sum = sum * 31 + (uint64_t)kernel(catalog, orders, N);
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
