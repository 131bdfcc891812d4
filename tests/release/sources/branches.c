// `tally` has no loop to align, so of the code generator's knobs only the file-wide ones change it.
#include <stdio.h>
#include <time.h>

static volatile int counts[8];

__attribute__((noinline)) void tally(int value) {
  if (counts[0] < 1000) counts[1] = value;
  if (counts[1] < 1000) counts[2] = value;
  if (counts[2] < 1000) counts[3] = value;
  if (counts[3] < 1000) counts[4] = value;
  if (counts[4] < 1000) counts[5] = value;
  if (counts[5] < 1000) counts[6] = value;
  if (counts[6] < 1000) counts[7] = value;
}

int main(int argc, char** argv) {
  while (clock() < CLOCKS_PER_SEC / 30) {
    for (int i = 0; i < 99999; i++) tally(i + argc);
  }
  printf("%d\n", counts[7]);
}
