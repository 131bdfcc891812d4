// Packages: libkdtree++-dev
#include <array>
#include <kdtree++/kdtree.hpp>
#include <vector>

#include "../driver.h"

using Point = std::array<double, 3>;
static std::vector<Point> points(3000);
static KDTree::KDTree<3, Point> tree;

TASK build() {
  std::vector<Point> copy = points;
  tree.efficient_replace_and_optimise(copy);
}

TASK find_nearest() {
  for (int i = 1; i < 500; i++)
    keep_real(tree.find_nearest(Point{points[i][1], points[i][0], 0.5}).second);
}

TASK count_around() {
  for (int i = 0; i < 500; i++) keep(tree.count_within_range(points[i], 0.08));
}

static void work() {
  for (Point& point : points) point = {random_unit(), random_unit(), random_unit()};
  REPEAT(24, build);
  REPEAT(57, find_nearest);
  REPEAT(30, count_around);
}
