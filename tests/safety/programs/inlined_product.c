// Inlining makes both factors of llvm.fmuladd constant, and LLVM rounds their product.
#include "common.h"

#ifdef TWO_FILES
double with_fee(double price, double weight, double rate);
#else
#include "inlined_product_helper.c"
#endif

APART double kernel(double price) { return with_fee(price, 2.3, 0.17); }

int main(void) {
  for (int cents = 1; cents < 50; cents++) printf("%a\n", kernel(cents * 0.01));
}
