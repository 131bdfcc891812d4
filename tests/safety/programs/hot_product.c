// Inlined, the product is of two constants, and is rounded before its sum.
#include <stdio.h>

#define FOUR(step) step step step step

volatile unsigned noise;
volatile double addend = -0.3;

double scaled(double factor, double x) {
  FOUR(FOUR(FOUR(noise = noise * 3 + 1;)))
  return factor * 0.1 + x;
}

__attribute__((noinline)) double kernel(double x) { return scaled(3, x); }

int main(void) { printf("%a %a\n", kernel(addend), scaled(addend, addend)); }
