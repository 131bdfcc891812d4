// Packages: libhnswlib-dev
#define NO_MANUAL_VECTORIZATION
#include <hnswlib/hnswlib.h>

#include "../driver.h"

enum { kPoints = 400, kLength = 72 };
static unsigned char codes[kPoints][kLength];
static float points[kPoints][kLength];
static hnswlib::L2SpaceI code_space(opaque(kLength));
static hnswlib::InnerProductSpace point_space(opaque(kLength));
static hnswlib::BruteforceSearch<int> all_codes(&code_space, kPoints);
static hnswlib::BruteforceSearch<float> all_points(&point_space, kPoints);

TASK search_codes() { keep(all_codes.searchKnn(codes[checksum % kPoints], 10).top().second); }

TASK search_points() { keep(all_points.searchKnn(points[checksum % kPoints], 10).top().second); }

static void work() {
  for (int i = 0; i < kPoints; i++) {
    for (int k = 0; k < kLength; k++) points[i][k] = (codes[i][k] = next_random()) / 255.0F;
    all_codes.addPoint(codes[i], i);
    all_points.addPoint(points[i], i);
  }
  REPEAT(830, search_codes);
  REPEAT(610, search_points);
}
