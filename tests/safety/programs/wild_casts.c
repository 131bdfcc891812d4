// A conversion that is out of range wraps in one instruction and saturates in another.
#include "common.h"

enum { kCount = 256 };
float levels[kCount];
RESULT results[kCount];

APART void kernel(int count) {
  for (int i = 0; i < count; i++) results[i] = (RESULT)levels[i];
}

int main(int count, char** arguments) {
  for (int i = 0; i < kCount; i++) levels[i] = (i - 100) * (i % 2 ? 9.5f : 1e8f);
  kernel(kCount * count);
  PRINT_DIGEST(results);
}
