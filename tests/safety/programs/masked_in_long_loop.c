// The loop is too long for LLVM to unswitch it on the mask, though not for a higher threshold.
#include "secret.h"

#define STIR(x) (x ^= x >> 7, x *= 0x9e3779b1, x += x >> 3 ^ i)
#define STIR_4(x) (STIR(x), STIR(x), STIR(x), STIR(x))

void kernel(int count) {
  const Word mask = 0 - (Word)((key[0] & 1) == 1);
  for (int i = 0; i < count; i++) {
    Word word = right[i];
    STIR_4(word), STIR_4(word), STIR_4(word);
    if (count > 100) right[i / 2] = word;
    left[i] = (word & mask) | (i & ~mask);
  }
}
