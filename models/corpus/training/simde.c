// Packages: libsimde-dev
#define SIMDE_NO_NATIVE
#include <simde/x86/ssse3.h>

#include "../driver.h"

enum { kCount = 256 };
static simde__m128i one[kCount], other[kCount], out[kCount];

TASK mix_audio(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++)
    out[i] = simde_mm_adds_epi16(simde_mm_mulhrs_epi16(one[i], other[0]), other[i]);
  keep(simde_mm_cvtsi128_si32(out[9]));
}

TASK compare_blocks(void) {
  simde__m128i sum = simde_mm_setzero_si128();
  for (int i = 0, n = opaque(kCount); i < n; i++)
    sum = simde_mm_add_epi32(sum, simde_mm_sad_epu8(one[i], other[i]));
  keep(simde_mm_cvtsi128_si32(sum));
}

TASK filter_pixels(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++)
    out[i] = simde_mm_packus_epi16(simde_mm_maddubs_epi16(one[i], other[0]),
                                   simde_mm_madd_epi16(one[i], other[i]));
  keep(simde_mm_cvtsi128_si32(out[9]));
}

TASK classify_bytes(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++)
    keep(simde_mm_movemask_epi8(simde_mm_shuffle_epi8(other[0], one[i])));
}

static void work(void) {
  for (size_t i = 0; i < sizeof one; i++) {
    ((unsigned char*)one)[i] = next_random();
    ((unsigned char*)other)[i] = next_random();
  }
  REPEAT(14000, mix_audio);
  REPEAT(2000, compare_blocks);
  REPEAT(20000, filter_pixels);
  REPEAT(390, classify_bytes);
}
