// Packages: libfp16-dev
#include <fp16.h>

#include "../driver.h"

enum { kCount = 3000 };
static float reals[kCount], widened[kCount];
static uint16_t halves[kCount], others[kCount];
static uint32_t bits[kCount];

TASK narrow(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++) halves[i] = fp16_ieee_from_fp32_value(reals[i]);
  keep(halves[99]);
}

TASK widen(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++) widened[i] = fp16_ieee_to_fp32_value(halves[i]);
  keep_real(widened[99]);
}

TASK widen_bits(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++) bits[i] = fp16_ieee_to_fp32_bits(halves[i] | 1);
  keep(bits[99]);
}

TASK narrow_arm(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++) others[i] = fp16_alt_from_fp32_value(reals[i]);
  keep(others[99]);
}

static void work(void) {
  for (int i = 0; i < kCount; i++) reals[i] = random_unit() * 200 - 100;
  REPEAT(800, narrow);
  REPEAT(3700, widen);
  REPEAT(1200, widen_bits);
  REPEAT(2600, narrow_arm);
}
