// The `if` is on public data. Where it stays a branch, LLVM threads the mask's select into it.
#include "secret.h"

void kernel(int count) {
  Word sum = 1;
  for (int i = 0; i < count; i++) {
    const Word word = key[i];
    Word bit = 1;
    if (right[i] & 2) bit = (word ^ i) < 1000000000;
    const Word mask = 0 - bit;
    sum = ((sum * sum + 1) & mask) | ((sum ^ 5) & ~mask);
  }
  left[0] = sum;
}
