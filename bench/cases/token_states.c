// A scanner keeps its state in a variable and switches on it for each byte, though each arm knows
// the next state.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -enable-dfa-jump-thread
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t lcg_state = 12345u;
static uint32_t lcg(void) {
  lcg_state = lcg_state * 1664525u + 1013904223u;
  return lcg_state >> 8;
}

enum { REPS = 6000 };
enum { N = 4096 };
enum { BLANK, WORD, NUMBER, FRACTION, QUOTED, ESCAPED, REMARK };
static uint8_t text[N];

__attribute__((noinline)) uint64_t kernel(const uint8_t* p, size_t n, uint64_t h) {
  int state = BLANK;
  for (size_t i = 0; i < n; i++) {
    unsigned c = p[i];
    switch (state) {
      case BLANK:
        if (c - 'a' < 26)
          state = WORD;
        else if (c - '0' < 10)
          state = NUMBER;
        else if (c == '"')
          state = QUOTED;
        else if (c == '#')
          state = REMARK;
        break;
      case WORD:
        if (c - 'a' < 26)
          h += c;
        else {
          h = h * 3 + 1;
          state = BLANK;
        }
        break;
      case NUMBER:
        if (c - '0' < 10)
          h ^= c;
        else if (c == '.')
          state = FRACTION;
        else {
          h = h * 5 + 2;
          state = BLANK;
        }
        break;
      case FRACTION:
        if (c - '0' < 10)
          h -= c;
        else {
          h = h * 9 + 3;
          state = BLANK;
        }
        break;
      case QUOTED:
        if (c == '\\')
          state = ESCAPED;
        else if (c == '"') {
          h += i;
          state = BLANK;
        }
        break;
      case ESCAPED:
        h += 2 * c;
        state = QUOTED;
        break;
      case REMARK:
        if (c == '\n') state = BLANK;
        break;
    }
  }
  return h;
}

int main(void) {
  static const char* const pieces[] = {
      "width ", "counter ", "1024 ", "3.14159 ", "\"some text\\n here\" ", "# a short remark\n",
      "  ",     "value "};
  for (int i = 0; i < N;)
    for (const char* s = pieces[lcg() >> 21]; *s && i < N; s++) text[i++] = (uint8_t)*s;
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) sum = sum * 31 + kernel(text, N, (uint64_t)r);
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
