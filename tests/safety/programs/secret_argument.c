// One caller passes a constant and another the key, so a version for that constant would test it.
#include "secret.h"

APART static void rotate(int count, Word bits) {
  for (int i = 0; i < count; i++) left[i] += right[i] << bits;
}

void kernel(int count) {
  rotate(count, 5);
  rotate(count, key[0] % 32);
}
