// Code on which counts, and the knobs that need them, make a difference.
// Flags:
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOUR(step) step step step step
#define STIR x = x * 33 + (x >> 7) + table[x & 63];

unsigned table[64] = {3, 1, 4, 1, 5, 9, 2, 6};
volatile unsigned seen;

unsigned large(unsigned x) { FOUR(FOUR(FOUR(STIR))) return x; }
unsigned middling(unsigned x) { FOUR(STIR) return x; }
unsigned with_locals(unsigned x) {
  volatile unsigned kept[4] = {x};
  return kept[x & 3];
}
unsigned twice(unsigned x) { return 2 * x; }
unsigned halve(unsigned x) { return x / 2; }

#define KERNEL __attribute__((noinline)) unsigned

KERNEL kernel_calls(unsigned x, int n) {
  for (int i = 0; i < n; i++) x = large(x) + with_locals(x);
  if (x == 77) x = middling(x);
  return x;
}

KERNEL kernel_pointer(unsigned (*step)(unsigned), unsigned x) { return step(x) + 1; }

KERNEL kernel_copy(char* to, const char* from, size_t size) {
  memcpy(to, from, size);
  return to[0];
}

KERNEL kernel_branches(unsigned x, int n) {
  for (int i = 0; i < n; i++) {
    if (x & 1) seen = x * 3;
    if (x & 2) {
      seen = x + 5;
    } else if (x & 4) {
      seen = x >> 3;
      seen = x >> 5;
    }
    if (x == 99) puts("rare");
    x = x * 5 + 1;
  }
  return x;
}

KERNEL kernel_choice(unsigned x, unsigned limit) { return x < limit ? 77 : 5; }

KERNEL kernel_modes(unsigned* values, int n, int mode) {
  if (mode == 0) return n;
  for (int i = 0; i < n; i++) values[i] += i;
  return 0;
}

KERNEL kernel_cases(unsigned x) {
  switch (x % 8) {
    case 0:
      return seen + 1;
    case 1:
      return seen * 3;
    case 2:
      return seen ^ x;
    case 3:
      return seen >> x;
    case 4:
      return seen - x;
  }
  return 0;
}

KERNEL kernel_never_run(unsigned* values, int n) {
  for (int i = 0; i < n; i++) values[i] *= 3;
  if (__builtin_expect(n == 5, 0)) return middling(n) + middling(values[0]);
  return 0;
}

int main(int argc, char** argv) {
  const int n = atoi(argv[1]);
  char copy[64];
  unsigned sum = kernel_calls(argc, n) + kernel_branches(argc, n) + kernel_choice(n, 9);
  sum += kernel_pointer(twice, n) + kernel_pointer(halve, n) + kernel_copy(copy, argv[1], argc);
  sum += kernel_modes(table, n, argc) + kernel_never_run(table, n);
  printf("%u %u\n", sum, table[7]);
}
