// llvm-project 192618: the same with an assumption, and a bound that is the larger of two.
#include "common.h"

enum { kSize = 256 };
int cells[kSize][kSize];
unsigned char width = 190, height = 12;

APART void kernel(unsigned char columns, unsigned char wanted_rows) {
  __builtin_assume(wanted_rows < 64);
  const unsigned rows = wanted_rows > 8 ? wanted_rows : 8;
  for (long row = 0; row < rows; row++) {
    for (long column = 0; column != columns; column++) cells[column][row] += row + 1;
  }
}

int main(void) {
  kernel(width, height);
  PRINT_DIGEST(cells);
}
