// With a constant exponent, pow() becomes a division, which rounds otherwise.
#include "common.h"

double power(double base, double exponent) { return __builtin_pow(base, exponent); }

APART double kernel(double distance) { return power(distance, -1); }

int main(void) {
  static double results[30000];
  for (int i = 0; i < 30000; i++) results[i] = kernel(0.5 + i / 7919.0);
  PRINT_DIGEST(results);
}
