// Stands in for fill.f90 where the build system does not know flang.
#include "blend.h"

void fill(int* values, int n) {
  for (int i = 0; i < n; i++) values[i] = 7 * (i + 1);
}
