// `scale` gets a plan of its own, and `shift` only the cost model.
#include <stdio.h>
#include <time.h>

static int in[4096] = {3, 1, 4, 1, 5, 9}, out[4096];

__attribute__((noinline)) void scale(int* restrict to, const int* restrict from, int count) {
  for (int i = 0; i < count; i++) to[i] = from[i] * 3 + i;
}

__attribute__((noinline)) void shift(int* to, int count) {
  for (int i = 0; i < count; i++) to[i] += 7;
}

int main(int argc, char** argv) {
  while (clock() < CLOCKS_PER_SEC / 30) {
    for (int round = 0; round < 999; round++) scale(out, in, 4096 - argc);
  }
  shift(in, 4096 - argc);
  printf("%d %d\n", in[5], out[5]);
}
