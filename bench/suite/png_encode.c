// Packages: libstb-dev
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include "inputs.h"

static void take(void* context, void* data, int size) { add_to_checksum(data, size); }

int main(void) {
  stbi_write_png_to_func(take, NULL, 1024, 768, 3, photograph(1024, 768, 3), 0);
  return print_checksum();
}
