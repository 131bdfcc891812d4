// llvm-project 202220: a triangle, hidden in an exit condition of two parts. With a step of
// 1, LLVM would merge the parts first.
#include "common.h"

enum { kSize = 120 };
long visits[kSize][kSize];

APART void kernel(void) {
  for (long column = 1; column < kSize; column++) {
    for (long row = 0; (row < column) & (row != 100); row += 2) visits[row][column] += 3;
  }
}

int main(void) {
  kernel();
  PRINT_DIGEST(visits);
}
