// llvm-project 190128: Polly takes a truncation for exact, and drops the check that it is.
#include "common.h"

enum { kSize = 64 };
int cells[kSize][kSize];

APART void kernel(int shift) {
  const short first = (short)(0x7fffffd0LL << shift) + 48;
  for (short row = first; row < kSize; row++) {
    for (int column = 0; column < kSize; column++) cells[column][row] += row + 1;
  }
}

int main(int count, char** arguments) {
  kernel(count - 1);
  PRINT_DIGEST(cells);
}
