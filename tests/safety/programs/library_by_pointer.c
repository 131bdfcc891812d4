// Inlining makes the call direct, and LLVM then folds it with its own C library.
#include <math.h>

#include "common.h"

#define TWICE(work) work work
volatile int padding;

double apply(double (*function)(double), double x) {
  TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(padding += 3;))))))
  return function(x);
}

APART double kernel(double amount) { return amount * apply(exp, -0.3); }

int main(int count, char** arguments) { printf("%a\n", kernel(count)); }
