// Makes a task of each probe. PROBES lists them as PROBE(name, input array).
#include "driver.h"

enum { kTurns = 256, kElements = 1024 };
// Each starts elsewhere in its page, or loads would wait for unrelated stores.
static _Alignas(4096) struct {
  uint64_t output[kElements + 40], integers[2][kElements + 40];
  float floats[2][kElements + 80];
  double doubles[2][kElements + 40];
  int32_t indices[kElements];
  uint8_t masks[kElements];
} data;

#define PROBE(name, input)                                                             \
  void name(void*, void*, void*, void*, void*, long);                                  \
  TASK run_##name(void) {                                                              \
    name(data.output, data.input[0], data.input[1], data.masks, data.indices, kTurns); \
  }
PROBES
#undef PROBE

static void work(void) {
  for (int i = 0; i < kElements; i++) {
    for (int side = 0; side < 2; side++) {
      data.integers[side][i] = (uint64_t)next_random() << 32 | next_random();
      data.floats[side][i] = data.doubles[side][i] = 0.5 + 1.5 * random_unit();
    }
    data.indices[i] = next_random() % 512;
    data.masks[i] = next_random() % 100 < 97;
  }
#define PROBE(name, input) add_task(#name, 0, run_##name);
  PROBES
}
