#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "digest.h"

int main(int count, char** words) {
  if (count != 2) return fputs("usage: app COUNT\n", stderr), 2;
  printf("%016" PRIx64 "\n", digest(strtoull(words[1], NULL, 10)));
}
