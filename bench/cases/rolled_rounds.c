// A fixed count of rounds is not fully unrolled, so the state stays in memory and its tables are
// read at run time.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -unroll-threshold=10000
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 320, N = 1024, ROUNDS = 96 };
static uint64_t keys[N];
static const uint8_t turn[7] = {13, 29, 41, 7, 53, 19, 37};

__attribute__((noinline)) uint64_t kernel(const uint64_t* key, size_t n, uint64_t salt) {
  uint64_t digest = 0;
  for (size_t k = 0; k < n; k++) {
    uint64_t s[5] = {key[k], salt, digest, ~key[k], k};
    for (unsigned r = 0; r < ROUNDS; r++) {
      uint64_t x = s[r % 5] + s[(r + 2) % 5];
      unsigned by = turn[r % 7];
      s[r % 5] = (x << by | x >> (64 - by)) ^ s[(r + 1) % 5];
    }
    digest = s[0] ^ s[1] ^ s[2] ^ s[3] ^ s[4];
  }
  return digest;
}

int main(void) {
  for (int i = 0; i < N; i++) keys[i] = next() * 0x9e3779b97f4a7c15u;
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(keys, N, (uint64_t)r);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
