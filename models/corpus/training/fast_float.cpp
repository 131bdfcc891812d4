// Packages: libfast-float-dev
#include <fast_float/fast_float.h>

#include <string>

#include "../driver.h"

static std::string prices;
static std::string readings;

template <typename Real>
static void parse(const std::string& text) {
  Real value = 0;
  for (const char *next = text.data(), *end = next + text.size(); next < end; keep_real(value))
    next = fast_float::from_chars(next, end, value).ptr + 1;
}
TASK parse_prices() { parse<float>(prices); }
TASK parse_readings() { parse<double>(readings); }

static void work() {
  for (int i = 0; i < 3000; i++) {
    char text[40];
    const double value = (random_unit() - 0.3) * (1 << i * 7 % 20);
    prices.append(text, snprintf(text, sizeof text, "%.2f,", value));
    readings.append(text, snprintf(text, sizeof text, "%.17g,", value / 3e5));
  }
  REPEAT(240, parse_prices);
  REPEAT(140, parse_readings);
}
