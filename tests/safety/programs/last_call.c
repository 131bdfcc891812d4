// Once `other` has inlined `power`, the call in `kernel` is its last, and is inlined with a
// constant exponent. fmin keeps `kernel` from being pinned.
#include <math.h>
#include <stdio.h>

#define TWICE(work) work work
static double power(double x, double exponent) {
  volatile int padding = 0;
  TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(padding += 3;))))))
  return pow(x, exponent);
}

__attribute__((noinline)) double other(double x, double exponent) { return power(x, exponent); }
volatile double sink;
// The inliner takes callees first, so this call puts `other` before it.
__attribute__((noinline)) double kernel(double x, double y) {
  sink = other(x, y);
  return power(x, 2) + fmin(x, y);
}

int main(int argc, char** argv) {
  for (int n = 1; n < 20000; n++)
    printf("%a %a\n", kernel(1 + n / 3001.0, argc - 1), other(n, argc));
}
