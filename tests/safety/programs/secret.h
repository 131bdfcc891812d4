// Under Valgrind, prints whether kernel() branched on the key or indexed by it.
#include <stdint.h>
#include <valgrind/memcheck.h>

#include "common.h"

enum { kCount = 64 };
typedef uint32_t Word;
Word key[kCount], left[kCount], right[kCount];

APART void kernel(int count);

int main(int count, char** arguments) {
  for (int i = 0; i < kCount; i++) key[i] = i * 0x9e3779b9u + 37, left[i] = i + 3, right[i] = ~i;
  VALGRIND_MAKE_MEM_UNDEFINED(key, sizeof key);
  const unsigned before = VALGRIND_COUNT_ERRORS;
  kernel(kCount * count);
  puts(VALGRIND_COUNT_ERRORS == before ? "constant" : "leaks");
  VALGRIND_MAKE_MEM_DEFINED(left, sizeof left);
  PRINT_DIGEST(left);
}
