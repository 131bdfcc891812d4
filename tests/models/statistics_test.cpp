#include "models/statistics/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "models/statistics/confirmation.h"
#include "tests/models/noisy_machine.h"

namespace truecost {
namespace {

constexpr int kJobs = 1000;
constexpr double kMinGain = 0.01;

double pair_gain(NoisyMachine& machine, double true_gain, bool candidate_first) {
  const double first = machine.slowdown();
  const double second = machine.slowdown();
  return true_gain + std::log(candidate_first ? second / first : first / second);
}

/// The share of jobs that accept a candidate, each with at most `pairs` to spend.
double acceptance(double true_gain, double jitter, int pairs) {
  NoisyMachine machine(1, jitter);
  int accepted = 0;
  for (int job = 0; job < kJobs; ++job) {
    Confirmation confirmation(kMinGain);
    for (int pair = 0; pair < pairs && !confirmation.settled(); ++pair) {
      confirmation.add(pair_gain(machine, true_gain, pair % 2 == 0));
    }
    accepted += confirmation.passed() ? 1 : 0;
  }
  return static_cast<double>(accepted) / kJobs;
}

TEST(Estimate, MatchesStudentsTOnFewValues) {
  const std::vector values = {1.0, 2.0, 3.0, 4.0, 5.0};
  const Interval interval = estimate(values).interval(0.95);
  EXPECT_NEAR(interval.low, 1.0368, 1e-4);
  EXPECT_NEAR(interval.high, 4.9632, 1e-4);
}

TEST(Estimate, IgnoresABurst) {
  std::vector values(19, 0.05);
  values.push_back(-2);
  EXPECT_DOUBLE_EQ(estimate(values).mean, 0.05);
}

TEST(Estimate, KnowsNothingFromOneValue) {
  const std::vector values = {0.5};
  EXPECT_TRUE(std::isinf(estimate(values).interval(0.9).low));
}

TEST(Estimate, IntervalsCoverTheTruthAsOftenAsTheySay) {
  NoisyMachine machine(2, 0.03);
  int covered = 0;
  for (int job = 0; job < kJobs; ++job) {
    std::vector<double> gains(24);
    for (std::size_t i = 0; i < gains.size(); ++i) gains[i] = pair_gain(machine, 0.1, i % 2 == 0);
    const Interval interval = estimate(gains).interval(0.95);
    covered += interval.low < 0.1 && 0.1 < interval.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 0.95 * kJobs, 0.025 * kJobs);
}

TEST(Confirmation, SeldomAcceptsWhatGainsNothing) {
  for (const double jitter : {0.005, 0.03, 0.12}) {
    for (const int pairs : {4, 20, 150}) {
      EXPECT_LE(acceptance(0, jitter, pairs), 0.025) << jitter << " noise, " << pairs << " pairs";
    }
  }
}

TEST(Confirmation, FindsThreePercentInNoiseAsLarge) { EXPECT_GE(acceptance(0.03, 0.03, 100), 0.9); }

TEST(Confirmation, RefusesASureGainBelowTheLeastWorthHaving) {
  EXPECT_LE(acceptance(0.004, 0.001, 100), 0.02);
}

TEST(Confirmation, StopsEarlyOnALargeGain) {
  NoisyMachine machine(3, 0.03);
  Confirmation confirmation(kMinGain);
  for (int pair = 0; pair < 16; ++pair) confirmation.add(pair_gain(machine, 0.7, pair % 2 == 0));
  EXPECT_TRUE(confirmation.settled());
  EXPECT_TRUE(confirmation.passed());
}

TEST(Confirmation, DetectsTheGainThatItPromises) {
  NoisyMachine machine(4, 0.05);
  std::vector<double> costs(2000);
  for (double& cost : costs) cost = machine.slowdown();
  const double promised = Confirmation::detectable_gain(60, pair_noise(costs));
  EXPECT_GE(acceptance(promised, 0.05, 60), 0.8);
  EXPECT_LE(acceptance(promised / 3, 0.05, 60), 0.4);
}

TEST(Confirmation, AGainInOneLayoutAloneIsRefusedLongBeforeTheLastLook) {
  Confirmation confirmation(0.01);
  for (std::size_t pair = 0; !confirmation.settled(); ++pair) {
    confirmation.add(pair % 2 == 0 ? 0.04 : 0, /*shifted=*/pair % 2 == 1);
  }
  EXPECT_FALSE(confirmation.passed());
  EXPECT_LE(confirmation.gain().count, 64U);
}

}  // namespace
}  // namespace truecost
