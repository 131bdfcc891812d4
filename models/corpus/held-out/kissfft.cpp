// Packages: libkissfft-dev
#include <kissfft/kissfft.hh>

#include "../driver.h"

template <typename Real, int kLength>
static void transform() {
  static const kissfft<Real> plan(opaque(kLength), false);
  static std::vector<std::complex<Real>> in;
  static std::vector<std::complex<Real>> out(kLength);
  while (in.size() < kLength) in.emplace_back(random_unit());
  plan.transform(in.data(), out.data());
  keep_real(out[9].real());
}
TASK power_of_two() { transform<float, 2048>(); }
TASK mixed_radix() { transform<double, 900>(); }

static void work() {
  REPEAT(590, power_of_two);
  REPEAT(1400, mixed_radix);
}
