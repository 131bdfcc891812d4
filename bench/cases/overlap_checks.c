// A loop over many arrays needs more overlap checks than the vectorizer allows, and stays scalar.
// Build: clang-22 -O3 -march=native
// Best flags: -mllvm -vectorize-memory-check-threshold=512
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint64_t seed = 88172645463325252u;
static uint32_t next(void) {
  seed = seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(seed >> 32);
}

enum { REPS = 36000, N = 500, IN = 12, OUT = 9 };
static int32_t source[IN][N + 28], result[OUT][N + 28];

__attribute__((noinline)) void kernel(int32_t* const* out, int32_t* const* in, size_t n) {
  int32_t *xx = out[0], *xy = out[1], *xz = out[2], *yx = out[3], *yy = out[4], *yz = out[5],
          *zx = out[6], *zy = out[7], *zz = out[8];
  const int32_t *ax = in[0], *ay = in[1], *az = in[2], *bx = in[3], *by = in[4], *bz = in[5],
                *cx = in[6], *cy = in[7], *cz = in[8], *dx = in[9], *dy = in[10], *dz = in[11];
  for (size_t i = 0; i < n; i++) {
    int32_t ux = ax[i] - bx[i], uy = ay[i] - by[i], uz = az[i] - bz[i];
    int32_t vx = cx[i] - dx[i], vy = cy[i] - dy[i], vz = cz[i] - dz[i];
    xx[i] = ux * vx;
    xy[i] = ux * vy;
    xz[i] = ux * vz;
    yx[i] = uy * vx;
    yy[i] = uy * vy;
    yz[i] = uy * vz;
    zx[i] = uz * vx;
    zy[i] = uz * vy;
    zz[i] = uz * vz;
  }
}

int main(void) {
  int32_t *in[IN], *out[OUT];
  for (int k = 0; k < IN; k++) {
    in[k] = source[k];
    for (int i = 0; i < N; i++) source[k][i] = (int32_t)(next() >> 18);
  }
  for (int k = 0; k < OUT; k++) out[k] = result[k];
  uint64_t sum = 0;
  for (int r = 0; r < REPS; r++) {
    source[r % IN][r % N] = (int32_t)(next() >> 18);
    kernel(out, in, N);
    sum = sum * 31 + (uint32_t)result[r % OUT][r % N];
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
