// A folded quotient is rounded to nearest, whatever mode the program has set.
#include "common.h"

#include <fenv.h>

double ratio(double part, double whole) { return part / whole; }

APART double kernel(void) { return ratio(1, 3); }

int main(void) {
  fesetround(FE_UPWARD);
  printf("%a\n", kernel());
}
