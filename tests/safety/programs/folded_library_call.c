// LLVM folds a call with its own C library, which need not be the one that the program runs with.
#include "common.h"

double decay(double time) { return __builtin_exp(-time); }

APART double kernel(double amount) { return amount * decay(0.3); }

int main(int count, char** arguments) { printf("%a\n", kernel(count)); }
