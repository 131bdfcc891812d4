// A function that is compiled alone, to certify its contraction, leaves its labels behind.
#include "common.h"

double values[64];

APART double kernel(const unsigned char* code, double x) {
  static void* const steps[] = {&&scale, &&square, &&end};
  goto* steps[*code++];
scale:
  for (int i = 0; i < 64; i++) values[i] = values[i] * x + 0.1;
  goto* steps[*code++];
square:
  x = x * x + 0.3;
  goto* steps[*code++];
end:
  return x + values[3];
}

int main(void) { printf("%a\n", kernel((unsigned char[]){0, 1, 0, 1, 2}, 0.7)); }
