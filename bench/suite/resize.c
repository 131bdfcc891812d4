// Packages: libstb-dev
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

#include "inputs.h"

static unsigned char resized[1400 * 1000 * 4];

int main(void) {
  static const int sizes[][2] = {{1400, 1000}, {640, 480}, {300, 200}};
  for (int channels = 3; channels <= 4; channels++) {
    const unsigned char* pixels = photograph(1024, 768, channels);
    for (int i = 0; i < 3; i++) {
      const int width = sizes[i][0], height = sizes[i][1];
      stbir_resize_uint8(pixels, 1024, 768, 0, resized, width, height, 0, channels);
      add_to_checksum(resized, (size_t)width * height * channels);
    }
  }
  return print_checksum();
}
