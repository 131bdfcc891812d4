// __builtin_constant_p answers by what has been inlined.
#include "common.h"

int bucket(int key) { return __builtin_constant_p(key) ? key % 7 : key % 8; }

APART int kernel(int base) { return base + bucket(100); }

int main(int count, char** arguments) { printf("%d\n", kernel(count)); }
