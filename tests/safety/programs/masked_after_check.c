// The source branches on whether the key is zero, and on none of its bits.
#include "secret.h"

void kernel(int count) {
  // One bit is public, so Valgrind knows the outcome of the check.
  const Word exponent = (key[0] & ~1u) | (right[0] & 1);
  if (exponent == 0) return;
  Word power = 7;
  for (int i = 0; i < count; i++) {
    const Word mask = 0 - (exponent >> i % 32 & 1);
    const Word square = power * power + 1;
    power = ((square ^ 0x5bd1e995) & mask) | (square & ~mask);
  }
  left[0] = power;
}
