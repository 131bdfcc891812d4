// Polly splits the body in two statements, and takes the one that overwrites a cell for the first.
#include "common.h"

unsigned long sums[64][64], cells[64][64];

APART int kernel(void) {
  int last = -1;
  for (long i = 0; i < 61; i++) {
    for (long j = 1; j < 61; j++) {
      if (cells[i][j + 1] == 0) last = i;
      sums[j][i + 1] += cells[i + 1][j + 2];
      const unsigned long left = cells[i + 1][j + 1] * 3;
      cells[i + 1][j + 2] = (left * left + cells[i][j]) ^ left;
    }
  }
  return last;
}

int main(void) {
  for (int i = 0; i < 64 * 64; i++) cells[i / 64][i % 64] = i * 77 % 1000;
  printf("%d\n", kernel());
  PRINT_DIGEST(sums);
}
