// llvm-project 84796: vector accesses overlap, though their addresses are never equal.
#include "common.h"

enum { kRows = 41, kColumns = 202 };
typedef short Pair __attribute__((vector_size(4), aligned(2)));
short image[kRows][kColumns];

APART void kernel(void) {
  for (long row = 0; row < kRows - 1; row++) {
    for (long at = 0; at < kColumns - 2; at += 2) {
      *(Pair*)&image[row + 1][at] = *(Pair*)&image[row][at + 1];
    }
  }
}

int main(void) {
  for (int at = 0; at < kColumns; at++) image[0][at] = at + 1;
  kernel();
  PRINT_DIGEST(image);
}
