// Packages: libdivide-dev
#include <libdivide.h>

#include "../driver.h"

enum { kCount = 2000 };
static uint32_t words[kCount], quotients[kCount];
static int64_t longs[kCount];
static int16_t shorts[kCount], scaled[kCount];

TASK divide_words(void) {
  const struct libdivide_u32_t by = libdivide_u32_gen(opaque(7));
  for (int i = 0, n = opaque(kCount); i < n; i++) quotients[i] = libdivide_u32_do(words[i], &by);
  keep(quotients[99]);
}

TASK sum_longs(void) {
  const struct libdivide_s64_branchfree_t by = libdivide_s64_branchfree_gen(opaque(-1001));
  uint64_t sum = 0;
  for (int i = 0, n = opaque(kCount); i < n; i++) sum += libdivide_s64_branchfree_do(longs[i], &by);
  keep(sum);
}

TASK scale_shorts(void) {
  const struct libdivide_s32_t by = libdivide_s32_gen(opaque(13));
  for (int i = 0, n = opaque(kCount); i < n; i++) scaled[i] = libdivide_s32_do(shorts[i], &by);
  keep(scaled[99]);
}

static void work(void) {
  for (int i = 0; i < kCount; i++) shorts[i] = longs[i] = (int64_t)(words[i] = next_random()) * 999;
  REPEAT(3000, divide_words);
  REPEAT(3100, sum_longs);
  REPEAT(2800, scale_shorts);
}
