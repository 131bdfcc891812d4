// Unrolling makes both factors of llvm.fmuladd constant, and LLVM rounds their product.
#include "common.h"

enum { kTicks = 192 };
double ticks[kTicks];

APART void kernel(double origin) {
  for (int tick = 0; tick < kTicks; tick++) ticks[tick] = origin + 0.7 * tick;
}

int main(int count, char** arguments) {
  kernel(-41.3 * count);
  PRINT_DIGEST(ticks);
}
