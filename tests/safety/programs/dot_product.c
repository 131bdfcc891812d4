// On AArch64 a scalar dot product is fused, and a vectorized one that keeps its order is not.
#include "freestanding.h"

__attribute__((noinline)) double kernel(const double* left, const double* right, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += left[i] * right[i];
  return sum;
}

static void run(void) {
  static double left[64], right[64];
  for (volatile int i = 0; i < 64; i++) left[i] = 1.0 / (i + 3), right[i] = i % 2 ? i : -i;
  for (volatile int count = 8; count <= 64; count += 4) print_bits(kernel(left, right, count));
}
