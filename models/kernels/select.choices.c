// Choices on a loop's critical path. A branch wins where it is predicted, and a conditional move
// where it is not, so each loop runs on both kinds of data.
// Flags: -fno-vectorize
#include "harness.h"

// More outcomes than a branch predictor can learn by heart.
enum { kLength = 1 << 17, kKeys = 1024 };

#define DETOUR(name)                                           \
  KERNEL uint32_t name(const uint8_t* flags, uint32_t state) { \
    for (size_t i = 0; i < kLength; i++) {                     \
      state += flags[i];                                       \
      if (flags[i] & 1) state = state * 0x01000193u + 7;       \
    }                                                          \
    return state;                                              \
  }
DETOUR(kernel_detour_predictable)
DETOUR(kernel_detour_random)

#define SEARCH(name)                                                          \
  KERNEL size_t name(const uint32_t* keys, size_t n, const uint8_t* wanted) { \
    size_t sum = 0;                                                           \
    for (size_t i = 0; i < kLength / 4; i++) {                                \
      size_t low = 0;                                                         \
      for (size_t step = n / 2; step > 0; step /= 2) {                        \
        low = keys[low + step] <= wanted[i] * 4u ? low + step : low;          \
      }                                                                       \
      sum += low;                                                             \
    }                                                                         \
    return sum;                                                               \
  }
SEARCH(kernel_search_predictable)
SEARCH(kernel_search_random)

// Too much work on each side to be done in vain by default.
#define TWO_ARMS(name)                                         \
  KERNEL uint32_t name(const uint8_t* flags, uint32_t state) { \
    for (size_t i = 0; i < kLength; i++) {                     \
      if (flags[i] & 1) {                                      \
        state = ((state ^ state >> 7) + 11) ^ state << 3;      \
      } else {                                                 \
        state = ((state + (state << 5)) ^ 29) - (state >> 9);  \
      }                                                        \
    }                                                          \
    return state;                                              \
  }
TWO_ARMS(kernel_two_arms_predictable)
TWO_ARMS(kernel_two_arms_random)

// A comparison with NaN is false, and the two zeros compare equal, in either form.
KERNEL uint32_t kernel_real_condition(const float* x, uint32_t state) {
  for (size_t i = 0; i < kLength; i++) state = x[i] >= 0 ? state + 3 : state ^ (uint32_t)i;
  return state;
}

static uint8_t steady[kLength], noisy[kLength];
static uint32_t keys[kKeys];
static float reals[kLength];

#define MEASURE(name, calls, ...)                 \
  REPEAT(calls, mix(kernel_##name(__VA_ARGS__))); \
  report(#name)

int main(int argc, char** argv) {
  start(argc, argv);
  for (size_t i = 0; i < kLength; i += 1024) steady[i] = 201;
  fill_bytes(noisy, sizeof noisy);
  fill_floats(reals, kLength);
  for (uint32_t i = 0; i < kKeys; i++) keys[i] = i;
  MEASURE(detour_predictable, 16, steady, call);
  MEASURE(detour_random, 20, noisy, call);
  MEASURE(search_predictable, 25, keys, kKeys, steady);
  MEASURE(search_random, 3, keys, kKeys, noisy);
  MEASURE(two_arms_predictable, 28, steady, call);
  MEASURE(two_arms_random, 8, noisy, call);
  MEASURE(real_condition, 53, reals, call);
}
