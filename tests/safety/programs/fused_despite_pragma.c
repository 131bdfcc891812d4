// With -ffp-contract=fast the code generator fuses what the IR does not mark as fusable.
#include "common.h"

#pragma clang fp contract(off)

double area(double width, double height) { return width * height; }

APART double kernel(double width, double height, double hole) { return area(width, height) - hole; }

int main(void) {
  for (int i = 1; i < 50; i++) printf("%a\n", kernel(i / 3.0, 1.7, i / 2.0));
}
