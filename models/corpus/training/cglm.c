// Packages: libcglm-dev
#include <cglm/cglm.h>

#include "../driver.h"

enum { kCount = 512 };
static vec3 points[kCount], out[kCount];
static mat3 matrices[kCount], results[kCount];
static versor turns[kCount];

TASK transform(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++) glm_mat3_mulv(matrices[7], points[i], out[i]);
  keep_real(out[9][1]);
}

TASK invert(void) {
  for (int i = 1, n = opaque(kCount); i < n; i++) {
    mat3 product;
    glm_mat3_mul(matrices[i], matrices[i - 1], product);
    glm_mat3_inv(product, results[i]);
  }
  keep_real(results[9][1][1]);
}

TASK rotate(void) {
  for (int i = 0, n = opaque(kCount); i < n; i++) glm_quat_rotatev(turns[i], points[i], out[i]);
  keep_real(out[9][1]);
}

TASK trace(void) {
  vec3 origin = {0.5F, 0.5F, -1}, direction = {0, 0.1F, 1};
  for (int i = 2, n = opaque(kCount); i < n; i++) {
    float distance;
    if (glm_ray_triangle(origin, direction, points[i - 2], points[i - 1], points[i], &distance))
      keep(i);
  }
}

static void work(void) {
  for (int i = 0; i < kCount; i++) {
    for (int k = 0; k < 9; k++)
      points[i][k % 3] = turns[i][k % 4] = matrices[i][k / 3][k % 3] = random_unit();
  }
  REPEAT(9800, transform);
  REPEAT(1100, invert);
  REPEAT(1700, rotate);
  REPEAT(1800, trace);
}
