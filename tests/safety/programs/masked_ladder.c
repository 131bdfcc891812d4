// LLVM makes a select of the mask, which the code generator can turn into a branch.
#include "secret.h"

void kernel(int count) {
  Word power = 7;
  for (int i = 0; i < count; i++) {
    const Word mask = 0 - (key[0] >> i % 32 & 1);
    const Word square = power * power + 1;
    power = ((square ^ 0x5bd1e995) & mask) | (square & ~mask);
  }
  left[0] = power;
}
