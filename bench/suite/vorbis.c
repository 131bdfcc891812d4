// Packages: libstb-dev sound-theme-freedesktop
#include <stb/stb_vorbis.h>

#include "inputs.h"

int main(void) {
  int size;
  const unsigned char* file =
      read_whole(second_input ? "/usr/share/sounds/freedesktop/stereo/trash-empty.oga"
                              : "/usr/share/sounds/freedesktop/stereo/alarm-clock-elapsed.oga",
                 &size);
  for (int pass = 0; pass < (second_input ? 32 : 8); pass++) {
    int channels, rate;
    short* samples;
    const int count = stb_vorbis_decode_memory(file, size, &channels, &rate, &samples);
    add_to_checksum(samples, sizeof *samples * count * channels);
    free(samples);
  }
  return print_checksum();
}
