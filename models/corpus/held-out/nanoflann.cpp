// Packages: libnanoflann-dev
#include <nanoflann.hpp>

#include "../driver.h"

struct Cloud {
  std::vector<std::array<float, 3>> points;
  std::size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(std::size_t index, std::size_t axis) const { return points[index][axis]; }
  template <typename Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};
using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3>;
static Cloud cloud;
static Tree* tree;

TASK build() { tree->buildIndex(); }

TASK search() {
  for (int i = 0; i < 1000; i++) {
    uint32_t nearest[5];
    float distances[5];
    tree->knnSearch(cloud.points[i].data(), opaque(5), nearest, distances);
    keep(nearest[4]);
  }
}

static void work() {
  cloud.points.resize(5000);
  for (auto& point : cloud.points) {
    for (float& part : point) part = random_unit();
  }
  tree = new Tree(3, cloud);
  REPEAT(35, build);
  REPEAT(25, search);
}
