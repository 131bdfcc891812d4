// A per-pixel helper is a little too big to inline, so the loops that call it stay scalar.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -inline-threshold=1000
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 1500, N = 4096 };
static uint32_t front[N], back[N], screen[N];

static uint32_t clamp(int v) { return (uint32_t)(v < 0 ? 0 : v > 255 ? 255 : v); }

static uint32_t compose(uint32_t p, uint32_t q, int gain) {
  int a = (int)(p >> 24), b = 255 - a;
  int red = ((int)(p >> 16 & 255) * a + (int)(q >> 16 & 255) * b + 128) >> 8;
  int green = ((int)(p >> 8 & 255) * a + (int)(q >> 8 & 255) * b + 128) >> 8;
  int blue = ((int)(p & 255) * a + (int)(q & 255) * b + 128) >> 8;
  int y = (77 * red + 150 * green + 29 * blue) >> 8;
  int u = ((blue - y) * gain) >> 6, v = ((red - y) * gain) >> 6;
  y = (y * y * (768 - 2 * y)) >> 16;
  red = y + v;
  green = y - ((50 * u + 131 * v) >> 8);
  blue = y + u;
  uint32_t r = clamp((290 * red - 22 * green - 12 * blue) >> 8);
  uint32_t g = clamp((280 * green - 15 * red - 9 * blue) >> 8);
  uint32_t l = clamp((300 * blue - 7 * red - 37 * green) >> 8);
  uint32_t alpha = clamp(a + (((int)(q >> 24) * b) >> 8));
  r = (r * r + 765 * r) >> 10;
  g = (g * g + 765 * g) >> 10;
  l = (l * l + 765 * l) >> 10;
  r = (r * alpha + 128) >> 8;
  g = (g * alpha + 128) >> 8;
  l = (l * alpha + 128) >> 8;
  return alpha << 24 | r << 16 | g << 8 | l;
}

__attribute__((noinline)) void kernel(uint32_t* out, const uint32_t* p, const uint32_t* q, size_t n,
                                      int gain) {
  for (size_t i = 0; i < n / 2; i++) out[i] = compose(p[i], q[i], gain);
  for (size_t i = n / 2; i < n; i++) out[i] = compose(q[i], p[i], gain + 8);
}

int main(void) {
  for (int i = 0; i < N; i++) {
    front[i] = next();
    back[i] = next();
  }
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    kernel(screen, front, back, N, 40 + r % 50);
    sum = sum * 31 + screen[r % N] + screen[N - 1 - r % N];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
