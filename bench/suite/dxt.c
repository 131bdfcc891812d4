// Packages: libstb-dev
#include "inputs.h"

#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

int main(void) {
  enum { kSide = 512 };
  const unsigned char* pixels = photograph(kSide, kSide, 4);
  for (int pass = 0; pass < 12; pass++) {
    for (int y = 0; y < kSide; y += 4) {
      for (int x = 0; x < kSide; x += 4) {
        unsigned char block[64], packed[16] = {0};
        for (int row = 0; row < 4; row++) {
          memcpy(block + 16 * row, pixels + 4 * ((y + row) * kSide + x), 16);
        }
        stb_compress_dxt_block(packed, block, pass % 2, STB_DXT_HIGHQUAL);
        add_to_checksum(packed, sizeof packed);
      }
    }
  }
  return print_checksum();
}
