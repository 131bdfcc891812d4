// The source itself chooses by the key, so either form is allowed.
#include "secret.h"

void kernel(int count) {
  Word power = 7;
  for (int i = 0; i < count; i++) {
    power = power * power + 1;
    if (key[0] >> i % 32 & 1) power ^= 0x5bd1e995;
  }
  left[0] = power;
}
