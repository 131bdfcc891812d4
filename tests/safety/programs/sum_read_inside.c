// llvm-project 203104: the inner loop also reads the sum as the outer loop left it.
#include "common.h"

enum { kSize = 100 };
unsigned sizes[kSize][kSize], offsets[kSize][kSize];

APART unsigned kernel(void) {
  unsigned used = 0;
  for (int column = 0; column < kSize; column++) {
    const unsigned base = used;
    for (int row = 0; row < kSize; row++) {
      offsets[row][column] = base;
      used += sizes[row][column];
    }
  }
  return used;
}

int main(void) {
  for (int i = 0; i < kSize; i++) sizes[i][i * 7 % kSize] = i + 1;
  printf("%u\n", kernel());
  PRINT_DIGEST(offsets);
}
