// llvm-project 201273: the innermost loop ends only where the branch around it is taken.
#include "common.h"

enum { kSize = 60 };
int cells[kSize][kSize][kSize];

APART void kernel(void) {
  for (long plane = 0; plane < kSize; plane++) {
    for (long column = 0; column < kSize; column++) {
      if (plane == 0) continue;
      for (long row = 0; row != plane; row++) cells[plane][row][column] += 1;
    }
  }
}

int main(void) {
  kernel();
  PRINT_DIGEST(cells);
}
