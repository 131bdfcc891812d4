// Seeded noise of the kinds that a shared machine has: jitter, slow drift, and bursts.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace truecost {

class NoisyMachine {
 public:
  NoisyMachine(std::uint64_t seed, double jitter) : random_(seed), jitter_(jitter) {}

  /// The factor by which the next run is slowed.
  double slowdown() {
    drift_ = (0.95 * drift_) + (0.3 * jitter_ * normal_(random_));
    const double burst = std::bernoulli_distribution(0.05)(random_) ? 8 * jitter_ : 0;
    return std::exp(drift_ + burst + (jitter_ * normal_(random_)));
  }

 private:
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  double jitter_;
  double drift_ = 0;
};

}  // namespace truecost
