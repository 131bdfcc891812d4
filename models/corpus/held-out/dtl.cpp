// Packages: libdtl-dev
#include <dtl/dtl.hpp>

#include "../driver.h"

static std::vector<int> before;
static std::vector<int> after;

static void compare(bool only_distance) {
  dtl::Diff<int> diff(before, after);
  if (only_distance) diff.onOnlyEditDistance();
  diff.compose();
  keep(diff.getEditDistance());
}
TASK measure() { compare(true); }
TASK edit() { compare(false); }

static void work() {
  for (int i = 0; i < 1500; i++) {
    before.push_back(next_random() % 20);
    after.push_back(next_random() % 25 == 0 ? 0 : before.back());
  }
  REPEAT(900, measure);
  REPEAT(170, edit);
}
