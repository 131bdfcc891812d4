// Packages: libstb-dev
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>

#include "inputs.h"

int main(void) {
  enum { kSide = 700 };
  for (int y = 0; y < kSide; y++) {
    float row[kSide];
    for (int x = 0; x < kSide; x++) {
      row[x] = stb_perlin_fbm_noise3(x / 50.0F, y / 50.0F, 0.5F, 2, 0.5F, 6) +
               stb_perlin_ridge_noise3(x / 80.0F, y / 80.0F, 1.5F, 2, 0.5F, 1, 6);
    }
    add_to_checksum(row, sizeof row);
  }
  return print_checksum();
}
