// Packages: libstb-dev
// Flags: -lstb
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "inputs.h"

static unsigned char file[1 << 20];
static int file_size;

static void take(void* context, void* data, int size) {
  memcpy(file + file_size, data, size);
  file_size += size;
}

int main(void) {
  stbi_write_jpg_to_func(take, NULL, 640, 480, 3, photograph(640, 480, 3), 90);
  for (int pass = 0; pass < 24; pass++) {
    int width, height, channels;
    unsigned char* pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, 3);
    add_to_checksum(pixels, (size_t)width * height * 3);
    free(pixels);
  }
  return print_checksum();
}
