// llvm-project 192616: Polly takes a narrow unsigned bound for signed, and does not check.
#include "common.h"

enum { kSize = 256 };
int cells[kSize][kSize];
unsigned char width = 200;

APART void kernel(unsigned char columns) {
  for (long row = 0; row < kSize; row++) {
    for (long column = 0; column != columns; column++) cells[column][row] += row + 1;
  }
}

int main(void) {
  kernel(width);
  PRINT_DIGEST(cells);
}
