// Packages: librandom123-dev
#include <Random123/philox.h>
#include <Random123/threefry.h>

#include "../driver.h"

enum { kCount = 1000 };
static philox4x32_ctr_t words[kCount];
static threefry2x64_ctr_t longs[kCount];
static threefry4x32_ctr_t quads[kCount];

TASK philox(void) {
  const philox4x32_key_t key = {{checksum, 1}};
  for (int i = 0, n = opaque(kCount); i < n; i++)
    words[i] = philox4x32(((philox4x32_ctr_t){{i, 2, 3, 4}}), key);
  keep(words[99].v[1]);
}

TASK threefry_long(void) {
  const threefry2x64_key_t key = {{checksum, 1}};
  for (int i = 0, n = opaque(kCount); i < n; i++)
    longs[i] = threefry2x64(((threefry2x64_ctr_t){{i, 2}}), key);
  keep(longs[99].v[1]);
}

TASK threefry_quad(void) {
  const threefry4x32_key_t key = {{checksum, 1, 2, 3}};
  for (int i = 0, n = opaque(kCount); i < n; i++)
    quads[i] = threefry4x32(((threefry4x32_ctr_t){{i, 2, 3, 4}}), key);
  keep(quads[99].v[1]);
}

static void work(void) {
  REPEAT(1700, philox);
  REPEAT(1500, threefry_long);
  REPEAT(900, threefry_quad);
}
