// Packages: libstb-dev fonts-dejavu-core
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#include "inputs.h"

int main(void) {
  int size;
  stbtt_fontinfo font;
  const char* path = second_input ? "/usr/share/fonts/truetype/dejavu/DejaVuSansMono-Bold.ttf"
                                  : "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf";
  stbtt_InitFont(&font, read_whole(path, &size), 0);
  for (int points = 10; points < 130; points += 3) {
    const float scale = stbtt_ScaleForPixelHeight(&font, (float)points);
    for (int letter = '!'; letter <= 0xff; letter++) {
      int width, height;
      unsigned char* bitmap =
          stbtt_GetCodepointBitmap(&font, scale, scale, letter, &width, &height, 0, 0);
      if (bitmap) add_to_checksum(bitmap, (size_t)width * height);
      free(bitmap);
    }
  }
  return print_checksum();
}
