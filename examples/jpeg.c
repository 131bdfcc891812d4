// Encodes a synthetic photograph with the JPEG encoder of stb_image_write (Debian's libstb-dev),
// and prints a checksum of the files.
#include <stdint.h>
#include <stdio.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { kWidth = 1024, kHeight = 768, kChannels = 3, kPasses = 2 };

static unsigned char pixels[kHeight][kWidth][kChannels];

// Gradients, edges and grain, so that blocks have both low and high frequencies.
static void paint(void) {
  uint32_t grain = 1;
  for (int y = 0; y < kHeight; y++) {
    for (int x = 0; x < kWidth; x++) {
      grain = grain * 1664525U + 1013904223U;
      const int tile = (x / 97 + y / 61) % 2 * 40;
      pixels[y][x][0] = (unsigned char)(x / 6 + tile + (grain >> 29));
      pixels[y][x][1] = (unsigned char)(y / 4 + tile + (grain >> 29));
      pixels[y][x][2] = (unsigned char)((x + y) / 8 + (grain >> 28));
    }
  }
}

static void add_to_checksum(void* context, void* data, int size) {
  uint64_t* checksum = context;
  for (int i = 0; i < size; i++) *checksum = *checksum * 31 + ((unsigned char*)data)[i];
}

int main(void) {
  static const int qualities[] = {50, 75, 90, 95};
  paint();
  uint64_t checksum = 0;
  for (int pass = 0; pass < kPasses; pass++) {
    for (size_t i = 0; i < sizeof qualities / sizeof *qualities; i++) {
      if (!stbi_write_jpg_to_func(add_to_checksum, &checksum, kWidth, kHeight, kChannels, pixels,
                                  qualities[i])) {
        return 1;
      }
    }
  }
  printf("%016llx\n", (unsigned long long)checksum);
  return 0;
}
