// Packages: libdragonbox-dev
#include <dragonbox-1.1.3/dragonbox/dragonbox.h>

#include "../driver.h"

static double values[4000];

template <typename Real>
static void convert() {
  for (int i = 0, n = opaque(4000); i < n; i++) {
    const auto decimal = jkj::dragonbox::to_decimal(static_cast<Real>(values[i]));
    keep(decimal.significand + decimal.exponent);
  }
}
TASK convert_doubles() { convert<double>(); }
TASK convert_floats() { convert<float>(); }

static void work() {
  for (double& value : values)
    value = next_random() % 3 ? random_unit() + 1e-9 : (1 + next_random() % 99999) / 100.0;
  REPEAT(310, convert_doubles);
  REPEAT(350, convert_floats);
}
