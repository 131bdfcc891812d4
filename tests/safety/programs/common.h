#include <stdio.h>

// A function that keeps its own code and arguments, whoever calls it.
#define APART __attribute__((noinline))

// Prints one number for all the bytes of an array.
#define PRINT_DIGEST(array) print_digest(array, sizeof array)

APART static void print_digest(const void* data, size_t size) {
  unsigned long digest = 0;
  for (size_t i = 0; i < size; i++) digest = digest * 1000003 + ((const unsigned char*)data)[i];
  printf("%lx\n", digest);
}
