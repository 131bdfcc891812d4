// Draws from three engines and distributions.
// Packages: libboost-dev
#include <boost/random/lagged_fibonacci.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <vector>

#include "inputs.h"

int main() {
  boost::random::mt19937 twister;
  boost::random::mt19937_64 wide_twister;
  boost::random::lagged_fibonacci607 fibonacci;
  boost::random::uniform_int_distribution<int> die(1, 1000);
  boost::random::normal_distribution<double> normal;
  std::vector<double> values(4096);
  for (int pass = 0; pass < 1000; pass++) {
    for (double& value : values) value = die(twister);
    add_to_checksum(values.data(), sizeof(double) * values.size());
    for (double& value : values) value = normal(wide_twister);
    add_to_checksum(values.data(), sizeof(double) * values.size());
    for (double& value : values) value = fibonacci();
    add_to_checksum(values.data(), sizeof(double) * values.size());
  }
  return print_checksum();
}
