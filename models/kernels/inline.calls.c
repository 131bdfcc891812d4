// Callees on both sides of the inliner's threshold, and of its bonuses.
// Flags:
#include "harness.h"

enum { kLength = 512 };

#define ROUND(x, k) ((x) = ((x) ^ (x) >> (5 + (k) % 11)) * (2654435761u + 2 * (k)) + (k))
#define FOUR(step, x, k) (step(x, k), step(x, k + 1), step(x, k + 2), step(x, k + 3))
#define SIXTEEN(step, x, k) \
  (FOUR(step, x, k), FOUR(step, x, k + 4), FOUR(step, x, k + 8), FOUR(step, x, k + 12))

uint32_t small_hash(uint32_t x) { return FOUR(ROUND, x, 0); }
uint32_t large_hash(uint32_t x) { return SIXTEEN(ROUND, x, 0), SIXTEEN(ROUND, x, 16); }
// It is inlined only because no other copy is needed.
static uint32_t private_hash(uint32_t x) { return SIXTEEN(ROUND, x, 3), SIXTEEN(ROUND, x, 19); }

// Each loop is vectorized only if its call is inlined.
#define MAP(name, callee)                                                             \
  KERNEL void name(uint32_t* restrict out, const uint32_t* restrict in, size_t n) {   \
    _Pragma("clang loop interleave(disable)") for (size_t i = 0; i < n; i++) out[i] = \
        callee(in[i]);                                                                \
  }
MAP(kernel_small_callee, small_hash)
MAP(kernel_large_callee, large_hash)
MAP(kernel_only_call, private_hash)

typedef uint32_t Lanes __attribute__((vector_size(16)));

Lanes vector_hash(Lanes x) { return SIXTEEN(ROUND, x, 0), FOUR(ROUND, x, 16), FOUR(ROUND, x, 20); }

KERNEL void kernel_vector_callee(Lanes* restrict out, const Lanes* restrict in, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = vector_hash(in[i]);
}

// Inlined, it is folded at compile time, which must round as it does at run time.
double blend(double from, double to, double share) { return from + (to - from) * share; }

KERNEL void kernel_constant_arguments(double* restrict out, const double* restrict in, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = blend(in[i], blend(0.1, 0.7, 0.3), 0.9);
}

static _Alignas(Lanes) uint32_t words[kLength], words_out[kLength];
static double reals[kLength], reals_out[kLength];

#define MEASURE(name, calls, count)                                    \
  REPEAT(calls, kernel_##name((void*)words_out, (void*)words, count)); \
  mix_bytes(words_out, sizeof words_out);                              \
  report(#name)

int main(int argc, char** argv) {
  start(argc, argv);
  fill_bytes(words, sizeof words);
  fill_doubles(reals, kLength);
  MEASURE(small_callee, 30000, kLength);
  MEASURE(large_callee, 140, kLength);
  MEASURE(only_call, 1800, kLength);
  MEASURE(vector_callee, 680, kLength / 4);
  REPEAT(70000, kernel_constant_arguments(reals_out, reals, kLength));
  mix_doubles(reals_out, kLength);
  report("constant_arguments");
}
