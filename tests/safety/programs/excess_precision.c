// On x87 a value is rounded when it is passed to a call, and not when that is inlined.
#include "freestanding.h"

double error_of(double estimate, double exact) { return exact - estimate; }

__attribute__((noinline)) double kernel(double whole, double parts, double share) {
  return error_of(whole / parts, share);
}

static void run(void) {
  for (volatile int parts = 3; parts < 12; parts++) print_bits(kernel(1, parts, 0.3));
}
