// Loops whose speed is set by the CPU's front end, and a long block with room for scheduling.
// Flags:
#include "harness.h"

enum { kLength = 1024 };

KERNEL uint32_t kernel_tight(const uint8_t* text, size_t n) {
  uint32_t hash = 0;
  for (size_t i = 0; i < n && text[i] != 0; i++) hash += hash >> 3 ^ text[i];
  return hash;
}

KERNEL uint32_t kernel_branchy(const uint8_t* text, size_t n, uint32_t* counts) {
  uint32_t depth = 0;
  for (size_t i = 0; i < n; i++) {
    if (text[i] == '(') counts[depth++ % 8]++;
    if (text[i] == ')') counts[--depth % 8]--;
    if (text[i] == '\n') counts[8] += depth;
  }
  return depth;
}

#define STIR(a, b, c, bits) (a += b, c = __builtin_rotateleft32(c ^ a, bits))

KERNEL uint32_t kernel_long_block(const uint32_t* words, size_t n) {
  uint32_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
  for (size_t i = 0; i + 2 <= n; i += 2) {
    STIR(a, words[i], b, 16), STIR(c, b, d, 12), STIR(a, d, b, 8), STIR(c, b, d, 7);
    STIR(e, words[i + 1], f, 13), STIR(e, f, f, 9), STIR(e, a, f, 5);
  }
  return a ^ b ^ c ^ d ^ e ^ f;
}

static uint8_t text[kLength];
static uint32_t words[kLength], counts[9];

int main(int argc, char** argv) {
  start(argc, argv);
  for (size_t i = 0; i < kLength; i++) text[i] = "some (plain) text\n"[i % 18];
  fill_bytes(words, sizeof words);

  REPEAT(12000, mix(kernel_tight(text, kLength - call % 4)));
  report("tight");
  REPEAT(10000, mix(kernel_branchy(text, kLength - call % 4, counts)));
  mix_bytes(counts, sizeof counts);
  report("branchy");
  REPEAT(7000, mix(kernel_long_block(words, kLength - call % 4)));
  report("long_block");
}
