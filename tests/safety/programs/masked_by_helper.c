// Once the helper is inlined, the loop has a select on an invariant, and is unswitched on it.
#include "secret.h"

Word mask_if_odd(Word value) {
  // Keeps it above the inliner's threshold.
  volatile int ballast = 0;
#pragma unroll
  for (int i = 0; i < 30; i++) ballast += i;
  return 0 - (Word)((value & 1) == 1);
}

void kernel(int count) {
  const Word mask = mask_if_odd(key[0]);
  for (int i = 0; i < count; i++) left[i] = (right[i] & mask) | (left[i] & ~mask);
}
