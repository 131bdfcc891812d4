// The branch tests two values at once, and the public one decides it. Unswitching would test the
// other by itself.
#include "secret.h"

#define STIR(x) (x ^= x >> 7, x *= 0x9e3779b1, x += x >> 3 ^ i)
#define STIR_4(x) (STIR(x), STIR(x), STIR(x), STIR(x))

void kernel(int count) {
  const _Bool odd = key[0] & 1;
  for (int i = 0; i < count; i++) {
    Word word = right[i];
    STIR_4(word), STIR_4(word), STIR_4(word);
    if (count > 100) right[i / 2] = word;
    if (odd & (word == 12345)) puts("found");
    left[i] = word;
  }
}
