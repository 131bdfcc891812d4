// In a vector the mask stays a mask. Left scalar, it becomes a branch around the load.
#include "secret.h"

void kernel(int count) {
  const Word wanted = key[0] % kCount;
  Word found = 0;
  for (int i = 0; i < count; i++) found |= right[i] & (0 - (Word)(i == wanted));
  left[0] = found;
}
