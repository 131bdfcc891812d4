// llvm-project 202383: the inner loop ends by an induction whose step is the outer index.
// With a row for each iteration, LLVM would first rewrite the exit in terms of the row.
#include "common.h"

enum { kSize = 80 };
long multiples[2 * kSize][kSize];

APART void kernel(void) {
  for (long factor = 1; factor < kSize; factor++) {
    long row = 0, reached = 0, last;
    do {
      multiples[row][factor] += 1;
      row += 2;
      last = reached;
      reached += factor;
    } while (last < 70);
  }
}

int main(void) {
  kernel();
  PRINT_DIGEST(multiples);
}
