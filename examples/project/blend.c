#include "blend.h"

void blend(int* restrict out, const int* restrict in, int n) {
  for (int i = 0; i < n; i++) out[i] = (out[i] * 3 + (in[i] ^ i)) & 0xffff;
}
