// A folded product is subnormal where the processor would have flushed it to zero.
#include "common.h"

float attenuate(float level, float gain) { return level * gain; }

APART float kernel(void) { return attenuate(1e-30f, 1e-10f); }

int main(void) {
  enum { kFlushToZero = 0x8000 };
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | kFlushToZero);
  printf("%x\n", __builtin_bit_cast(unsigned, kernel()));
}
