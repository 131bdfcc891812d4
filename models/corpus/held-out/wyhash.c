// Packages: libwyhash-dev
#include <wyhash/wyhash.h>

#include "../driver.h"

enum { kBytes = 1 << 14, kKeys = 4096 };
static unsigned char bytes[kBytes], lengths[kKeys];
static double noise[kKeys];

TASK hash_keys(void) {
  for (int i = 0, n = opaque(kKeys); i < n; i++) keep(wyhash(bytes + i, lengths[i], 7, _wyp));
}

TASK hash_block(void) { keep(wyhash(bytes, opaque(kBytes), checksum, _wyp)); }

TASK draw(void) {
  uint64_t seed = checksum;
  for (int i = 0, n = opaque(kKeys); i < n; i++) noise[i] = wy2gau(wyrand(&seed));
  keep_real(noise[99]);
}

static void work(void) {
  for (int i = 0; i < kBytes; i++) lengths[i % kKeys] = (bytes[i] = next_random()) % 40;
  REPEAT(440, hash_keys);
  REPEAT(16000, hash_block);
  REPEAT(2000, draw);
}
