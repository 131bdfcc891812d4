// Branchy code, in which LLVM weighs copying code against testing again.
// Flags:
#include "harness.h"

enum { kLength = 1024 };

KERNEL uint64_t kernel_scanner(const uint8_t* text, size_t n) {
  enum { kBlank, kWord, kNumber, kQuoted, kEscaped } state = kBlank;
  uint64_t hash = 0;
  for (size_t i = 0; i < n; i++) {
    const unsigned letter = text[i];
    switch (state) {
      case kBlank:
        if (letter == '"') state = kQuoted;
        if (letter - 'a' < 26) state = kWord;
        if (letter - '0' < 10) state = kNumber;
        break;
      case kWord:
        hash += letter;
        if (letter == ' ') state = kBlank;
        break;
      case kNumber:
        hash = hash * 10 + letter;
        if (letter == ' ') state = kBlank;
        break;
      case kQuoted:
        if (letter == '\\') state = kEscaped;
        if (letter == '"') state = kBlank;
        break;
      case kEscaped:
        hash ^= i;
        state = kQuoted;
    }
  }
  return hash;
}

KERNEL static uint32_t kernel_digits(const uint32_t* in, size_t n, uint32_t base) {
  uint32_t sum = 0;
  for (size_t i = 0; i < n; i++) sum += in[i] % base + in[i] / base % base;
  return sum;
}

KERNEL uint32_t kernel_weights(const uint8_t* text, size_t n) {
  uint32_t hash = 0;
  for (size_t i = 0; i < n; i++) {
    uint32_t weight = 1;
    switch ((text[i] + (hash >> 20)) % 16) {
      case 0:
        weight = 7001;
        break;
      case 1:
        weight = 13;
        break;
      case 2:
        weight = 90001;
        break;
      case 4:
        weight = 555;
        break;
      case 5:
        weight = 31;
        break;
    }
    hash = hash / 2 + weight;
  }
  return hash;
}

KERNEL uint32_t kernel_reload(const uint8_t* text, size_t n, uint32_t* total, uint32_t* counts) {
  uint32_t hash = 0;
  for (size_t i = 0; i < n; i++) {
    hash ^= *total;
    if (text[i] == ' ') counts[i % 8]++;
    hash = (hash >> 1) + *total;
  }
  return hash;
}

KERNEL uint32_t kernel_known_outcome(const uint8_t* text, size_t n, uint32_t* counts) {
  uint32_t hash = 0;
  for (size_t i = 0; i < n; i++) {
    uint32_t shift = 0;
    if (text[i] == ' ') shift = counts[i % 8]++ % 4;
    hash = (hash ^ text[i]) * 0x9e3779b1, hash ^= hash >> 15, hash += hash << 3;
    counts[8] = hash ^= hash >> 11;
    if (shift > 0) counts[shift] += hash >> shift;
  }
  return hash;
}

KERNEL uint32_t kernel_two_tests(const uint32_t* in, size_t n, uint32_t* counts, uint32_t bound) {
  for (size_t i = 0; i < n; i++) {
    const uint32_t value = in[i];
    if (value < bound && (value ^ value >> 9) % 64 == 0) counts[i % 8]++;
    if (value % 128 == 0 && i > bound) counts[8]++;
  }
  return counts[0];
}

KERNEL uint32_t kernel_equal_ends(const uint8_t* text, size_t n, uint32_t* counts) {
  uint32_t hash = 0;
  for (size_t i = 0; i < n; i++) {
    if (text[i] == ' ') {
      hash += counts[hash % 8] / (text[i / 2] | 1);
      counts[hash % 8] = hash;
    } else {
      hash ^= counts[i % 8];
      counts[hash % 8] = hash;
    }
  }
  return hash;
}

static uint8_t text[kLength];
static uint32_t in[kLength], counts[9];

int main(int argc, char** argv) {
  start(argc, argv);
  for (size_t i = 0; i < kLength; i++) text[i] = "width 1024 \"some \\n text\" value "[i % 32];
  fill_bytes(in, sizeof in);

  REPEAT(12000, mix(kernel_scanner(text, kLength - call % 4)));
  report("scanner");
  REPEAT(2500, mix(kernel_digits(in, kLength - call % 4, 10) + kernel_digits(in, kLength, 16)));
  report("digits");
  REPEAT(6000, mix(kernel_weights(text, kLength - call % 4)));
  report("weights");
  REPEAT(20000, mix(kernel_reload(text, kLength - call % 4, counts, counts)));
  report("reload");
  REPEAT(4000, mix(kernel_known_outcome(text, kLength - call % 4, counts)));
  report("known_outcome");
  REPEAT(12000, mix(kernel_two_tests(in, kLength - call % 4, counts, 1U << 31)));
  report("two_tests");
  REPEAT(10000, mix(kernel_equal_ends(text, kLength - call % 4, counts)));
  mix_bytes(counts, sizeof counts);
  report("equal_ends");
}
