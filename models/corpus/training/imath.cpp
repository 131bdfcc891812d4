// Packages: libimath-dev
#define IMATH_HALF_NO_LOOKUP_TABLE
#include <Imath/ImathBox.h>
#include <Imath/ImathMatrix.h>
#include <Imath/half.h>

#include "../driver.h"

enum { kCount = 500 };
static Imath::M44f matrices[kCount], results[kCount];
static Imath::V3f points[kCount], moved[kCount];
static Imath::half halves[kCount];

TASK project() {
  for (int i = 0, n = opaque(kCount); i < n; i++) matrices[3].multVecMatrix(points[i], moved[i]);
  keep_real(moved[9].y);
}

TASK invert() {
  for (int i = 1, n = opaque(kCount); i < n; i++)
    results[i] = (matrices[i] * matrices[i - 1]).gjInverse();
  keep_real(results[9][1][2]);
}

TASK bound() {
  Imath::Box3f box;
  for (int i = 0, n = opaque(kCount); i < n; i++) box.extendBy(points[i]);
  keep_real(box.size().x);
}

TASK dim() {
  for (int i = 0, n = opaque(kCount); i < n; i++) halves[i] = halves[i] * 0.5F + points[i].x;
  keep(halves[9].bits());
}

static void work() {
  for (int i = 0; i < 16 * kCount; i++)
    points[i / 16][i % 3] = matrices[i / 16][i / 4 % 4][i % 4] = random_unit();
  REPEAT(7300, project);
  REPEAT(180, invert);
  REPEAT(5900, bound);
  REPEAT(5700, dim);
}
