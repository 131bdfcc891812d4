// `add` gets a template's plan, which names no file.
#include <stdio.h>
#include <time.h>

static int in[4096] = {3, 1, 4, 1, 5, 9}, out[4096];

template <typename Number>
[[gnu::noinline]] void add(Number* __restrict to, const Number* __restrict from, int count) {
  for (int i = 0; i < count; i++) to[i] = from[i] + i;
}

int main(int argc, char**) {
  while (clock() < CLOCKS_PER_SEC / 30) {
    for (int round = 0; round < 999; round++) add(out, in, 4096 - argc);
  }
  printf("%d\n", out[5]);
}
