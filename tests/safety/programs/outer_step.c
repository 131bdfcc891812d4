// llvm-project 202401: a second induction, whose step is the outer index, is stored.
#include "common.h"

enum { kSize = 90 };
long table[kSize][kSize];

APART void kernel(void) {
  for (long column = 0; column < kSize; column++) {
    long entry = 5;
    for (long row = 0; row < kSize; row++, entry += column) table[row][column] = entry;
  }
}

int main(void) {
  kernel();
  PRINT_DIGEST(table);
}
