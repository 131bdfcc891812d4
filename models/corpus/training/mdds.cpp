// Packages: libmdds-dev
// Flags: -I/usr/include/mdds-2.0
#include <mdds/flat_segment_tree.hpp>

#include "../driver.h"

static mdds::flat_segment_tree<int, int> heights(0, 100000, 0);
static int rows[2000];

TASK resize() {
  heights.clear();
  for (int i = 0; i < 600; i++) heights.insert_back(rows[i], rows[i] + 40, i % 9);
}

TASK index_rows() { heights.build_tree(); }

TASK look_up() {
  for (const int row : rows) {
    int height = 0;
    heights.search_tree(row, height);
    keep(height);
  }
}

static void work() {
  for (int& row : rows) row = next_random() % 99000;
  REPEAT(45, resize);
  REPEAT(1100, index_rows);
  REPEAT(130, look_up);
}
