// Packages: libqoi-dev
#define QOI_IMPLEMENTATION
#define QOI_NO_STDIO
#include <qoi.h>

#include "../driver.h"

enum { kSide = 160 };
static unsigned char pixels[kSide * kSide * 4];
static void* encoded;
static int length;

TASK encode(void) {
  const qoi_desc shape = {opaque(kSide), kSide, opaque(4), QOI_SRGB};
  free(encoded);
  encoded = qoi_encode(pixels, &shape, &length);
  keep(length);
}

TASK decode(void) {
  qoi_desc shape;
  unsigned char* decoded = qoi_decode(encoded, length, &shape, 0);
  keep(decoded[999]);
  free(decoded);
}

static void work(void) {
  for (int i = 0; i < kSide * kSide * 4; i++)
    pixels[i] =
        i % 4 == 3 ? 255 : i / 52 % 200 + (i / 400 % 3 ? next_random() % (2 + i / 9000) : 0);
  REPEAT(61, encode);
  REPEAT(97, decode);
}
