// What is served, and what may take its place, on a program whose true speed is known.
#include <gtest/gtest.h>

#include "models/search/final_test.h"
#include "models/search/search.h"
#include "models/search/starting_point.h"
#include "tests/models/simulated_program.h"

namespace truecost {
namespace {

Plan lanes(std::size_t region, int value) { return {{key(region, knob::kVectorizeWidth), value}}; }
Plan both() { return with_settings(lanes(0, 8), lanes(1, 8)); }

/// Its costs are cycles, until its counters are taken.
class CountedProgram : public SimulatedProgram {
 public:
  CountedProgram(double cycles_speedup, double time_speedup, std::uint64_t seed)
      : SimulatedProgram(1, {{truecost::lanes(0, 8), 0, cycles_speedup}}, seed, 0.002),
        time_speedup_(time_speedup),
        clock_(seed + 1, 0.04) {}

  std::optional<Costs> run(const Build& build) override {
    std::optional<Costs> costs = SimulatedProgram::run(build);
    const double seconds = clock_.slowdown() / (build.plan.empty() ? 1 : time_speedup_);
    (counted_runs-- > 0 ? costs->seconds : costs->regions.back()) = seconds;
    return costs;
  }

  int counted_runs = 1'000'000;

 private:
  double time_speedup_;
  NoisyMachine clock_;
};

class Rivals : public testing::Test {
 protected:
  StartingPoint start_of(SimulatedProgram& program, const Plan& plan) {
    const auto bears_on = [](const OverrideKey& one, std::size_t region) {
      return one.function == key(region, {}).function;
    };
    return starting_point(program.environment(), program.build({}, BuildKind::kWatched),
                          {program.build(plan, BuildKind::kWatched), bears_on}, 0.01, Seconds(20),
                          random_);
  }

  FinalTest test_of(SimulatedProgram& program, const Plan& winner, const Plan& served) {
    const auto build = [&](const Plan& plan) { return program.build(plan, BuildKind::kServed); };
    return final_test(program.environment(), build(winner),
                      {{"the untuned build", build({})}, {"what is served", build(served)}}, {},
                      0.01, random_);
  }

  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): it must repeat.
};

TEST_F(Rivals, AServedPlanThatWinsOrDoesNothingIsKeptWhole) {
  for (const double speedup : {1.0, 1.5}) {
    SimulatedProgram program(2, {{lanes(0, 8), 0, speedup}, {lanes(1, 8), 1, 1}}, 1, 0.01);
    const StartingPoint start = start_of(program, both());
    ASSERT_TRUE(start.build);
    EXPECT_EQ(start.build->plan, both());
    EXPECT_NEAR(start.speedup.value, program.true_speedup(both()), 0.03);
  }
}

TEST_F(Rivals, OnlyTheFunctionThatMakesAServedPlanLoseIsWithdrawn) {
  SimulatedProgram program(2, {{lanes(0, 8), 0, 1.2}, {lanes(1, 8), 1, 0.4}}, 1, 0.01);
  program.times_each_region = true;
  const StartingPoint start = start_of(program, both());
  EXPECT_LT(start.speedup.high, 1);
  ASSERT_TRUE(start.build);
  EXPECT_EQ(start.build->plan, lanes(0, 8));
}

TEST_F(Rivals, AServedPlanThatLosesEverywhereOrFailsIsWithdrawn) {
  for (const Effect& effect :
       {Effect{lanes(0, 8), 0, 0.5}, Effect{lanes(0, 8), 0, 2, Effect::Fault::kRun},
        Effect{lanes(0, 8), 0, 2, Effect::Fault::kCheck}}) {
    SimulatedProgram program(1, {effect}, 1, 0.01);
    EXPECT_FALSE(start_of(program, lanes(0, 8)).build);
  }
}

TEST_F(Rivals, AWinnerMustBeatBothTheUntunedBuildAndWhatIsServed) {
  const std::vector<Effect> effects = {
      {lanes(0, 2), 0, 0.5}, {lanes(0, 4), 0, 0.8}, {lanes(0, 8), 0, 1.2}, {lanes(0, 16), 0, 2}};
  for (const auto& [winner, served, passes] :
       {std::tuple(16, 8, true), std::tuple(8, 16, false), std::tuple(4, 2, false)}) {
    SimulatedProgram program(1, effects, 1, 0.01);
    const FinalTest test = test_of(program, lanes(0, winner), lanes(0, served));
    EXPECT_EQ(test.passed, passes) << test.verdict;
    EXPECT_NEAR(test.speedups.at(0).value, program.true_speedup(lanes(0, winner)), 0.05);
  }
}

TEST_F(Rivals, AWinInCyclesMustNotBeALossInTimeEvenWhereTimeIsNoisy) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (const double time_speedup : {0.98, 1.02}) {
      CountedProgram program(1.02, time_speedup, seed);
      const FinalTest test = test_of(program, lanes(0, 8), {});
      EXPECT_EQ(test.passed, time_speedup > 1) << seed << ": " << test.verdict;
    }
  }
}

TEST_F(Rivals, PairsInCyclesAreForgottenWhenTheCountersAreLost) {
  // In the first pair, within a later one, and when the first rival needs no more.
  for (const int counted_runs : {1, 41, 62}) {
    CountedProgram program(2, 1.3, 1);
    program.counted_runs = counted_runs;
    const FinalTest test = test_of(program, lanes(0, 8), {});
    EXPECT_TRUE(test.passed) << test.verdict;
    for (const Speedup& speedup : test.speedups) EXPECT_NEAR(speedup.value, 1.3, 0.1);
  }
}

TEST_F(Rivals, ASearchAddsToItsStartAndTakesNothingOut) {
  // The first gains nothing here, and may be for another workload.
  SimulatedProgram program(2, {{lanes(0, 8), 0, 1}, {lanes(1, 8), 1, 2}}, 1, 0.01);
  const StartingPoint start = start_of(program, lanes(0, 8));
  Experience none;
  EXPECT_EQ(Search(program.environment(), {}, none, start.build, start.runs).run()->plan, both());
}

TEST_F(Rivals, WhatFailedInOneSearchIsTriedInTheNext) {
  for (const Effect::Fault fault : {Effect::Fault::kBuild, Effect::Fault::kRun}) {
    const auto search = [&](Effect::Fault now, Experience& experience) {
      SimulatedProgram program(1, {{lanes(0, 8), 0, 2, now}}, 1, 0.01);
      const StartingPoint start = start_of(program, {});
      return Search(program.environment(), {}, experience, start.build, start.runs).run()->plan;
    };
    Experience first;
    EXPECT_TRUE(search(fault, first).empty());
    Experience second;
    for (const Attempt& attempt : first.new_attempts()) second.add_earlier(attempt);
    EXPECT_EQ(search(Effect::Fault::kNone, second), lanes(0, 8));
  }
}

}  // namespace
}  // namespace truecost
