// More long-lived sums than the x87 unit has registers. Those that are spilled are rounded.
#include "freestanding.h"

__attribute__((noinline)) double kernel(const volatile double* terms, int count) {
  double sums[10] = {0};
  for (int i = 0; i < count; i++) {
#pragma unroll
    for (int k = 0; k < 10; k++) sums[k] += *terms / (k + 3) + sums[(k + 3) % 10] / 7;
  }
  return sums[0];
}

static void run(void) {
  volatile double term = 0.3;
  for (volatile int count = 3; count < 12; count++) print_bits(kernel(&term, count));
}
