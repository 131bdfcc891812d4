// llvm-project 54176: every outer iteration updates one row, and reads it one place ahead.
#include "common.h"

enum { kSize = 100 };
int totals[2][kSize], amounts[kSize][kSize], seen[kSize][kSize];

APART void kernel(void) {
  for (int step = 0; step < kSize; step++) {
    for (int place = 1; place < kSize; place++) {
      totals[1][place - 1] += amounts[step][place];
      seen[step][place] = totals[1][place];
    }
  }
}

int main(void) {
  for (int i = 0; i < kSize; i++) amounts[i][i * 7 % kSize] = i + 1;
  kernel();
  PRINT_DIGEST(seen);
}
