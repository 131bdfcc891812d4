#include "models/search/search.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <iostream>

#include "models/plan/codegen_knobs.h"
#include "models/plan/knobs.h"
#include "models/statistics/confirmation.h"
#include "tests/models/simulated_program.h"

namespace truecost {
namespace {

constexpr std::array kWidths = {1, 4, 8, 16};

Plan width(std::size_t region, int value) { return {{key(region, knob::kVectorizeWidth), value}}; }
Plan unroll(std::size_t region, int value) { return {{key(region, knob::kUnrollCount), value}}; }

/// Each region doubles its speed with a width of its own, and loses with the others.
std::vector<Effect> one_good_width_each(std::size_t regions) {
  std::vector<Effect> effects;
  for (std::size_t region = 0; region < regions; ++region) {
    for (std::size_t i = 0; i < kWidths.size(); ++i) {
      effects.push_back({width(region, kWidths[i]), region, i == region % 4 ? 2 : 0.7});
    }
  }
  return effects;
}

Plan search(SimulatedProgram& program, const SearchOptions& options = {},
            Experience* experience = nullptr) {
  const BuildPtr baseline = program.build({}, BuildKind::kWatched);
  std::vector<Costs> runs(6);
  for (Costs& costs : runs) costs = program.run(*baseline).value_or(Costs());
  Experience none;
  return Search(program.environment(), options, experience == nullptr ? none : *experience,
                baseline, runs)
      .run()
      ->plan;
}

class SeededSearch : public testing::TestWithParam<std::uint64_t> {
 protected:
  static SimulatedProgram program_of(std::size_t regions, std::vector<Effect> effects) {
    return {regions, std::move(effects), GetParam(), 0.01};
  }
};
INSTANTIATE_TEST_SUITE_P(Seeds, SeededSearch, testing::Values(1, 2, 3));

TEST_P(SeededSearch, GivesEachFunctionItsOwnBestInTrialsThatDoNotGrowWithTheirNumber) {
  for (const std::size_t regions : {4, 40}) {
    SimulatedProgram program = program_of(regions, one_good_width_each(regions));
    const Plan plan = search(program);
    EXPECT_NEAR(program.true_speedup(plan), 2, 1e-9) << regions;
    EXPECT_EQ(plan.size(), regions);
    EXPECT_LE(program.programs_run.size(), 16U) << regions;
  }
}

TEST_P(SeededSearch, GoesOnFromAnyStandingAndRunsOnlyItsLeadsAgain) {
  for (const int blocks : {1, 3, 6}) {
    SimulatedProgram first = program_of(1, one_good_width_each(1));
    Experience known;
    SearchOptions options;
    std::vector<Attempt> tried;
    const auto stop_in_time = [&, left = blocks](const Standing& standing) mutable {
      if (--left < 0) return;
      options.leads = {standing.best, standing.with_leaders};
      options.earlier_trials = first.programs_run;
      tried = known.new_attempts();
      tried.insert(tried.end(), standing.undecided.begin(), standing.undecided.end());
    };
    search(first, {.on_progress = stop_in_time}, &known);

    Experience resumed;
    for (Attempt& attempt : tried) {
      attempt.outcome = Outcome::kSlower;
      resumed.add_earlier(attempt);
    }
    SimulatedProgram second = program_of(1, one_good_width_each(1));
    EXPECT_NEAR(second.true_speedup(search(second, options, &resumed)), 2, 1e-9) << blocks;
    const auto ran_before = [&](std::uint64_t code) {
      return options.earlier_trials.contains(code);
    };
    // The baseline, and the lead.
    EXPECT_EQ(std::ranges::count_if(second.programs_run, ran_before), 2) << blocks;
  }
}

TEST_P(SeededSearch, FindsTheSamePlanSoonerOnSeveralCoresAndPassesOverAFaultyMove) {
  std::vector<Effect> effects = one_good_width_each(8);
  effects.push_back({unroll(0, 4), 0, 3, Effect::Fault::kRun});
  std::vector<Seconds> left;
  for (const std::size_t cores : {1, 4}) {
    SimulatedProgram program = program_of(8, effects);
    program.cores = cores;
    program.previews = true;
    EXPECT_NEAR(program.true_speedup(search(program)), 2, 1e-9) << cores;
    left.push_back(program.left);
  }
  EXPECT_GT(left.back(), left.front());
}

/// It never runs out of moves, compiles on all cores, and keeps its books on one.
class EndlessProgram : public SimulatedProgram {
 public:
  static constexpr std::size_t kRegions = 2;
  static constexpr Seconds kBookkeeping{0.005};

  explicit EndlessProgram(std::size_t count)
      : SimulatedProgram(kRegions, one_good_width_each(kRegions), 1, 0.01) {
    cores = count;
    left = Seconds(60);
  }

  std::vector<std::vector<Offer>> offers(const Build& watched) override {
    std::vector<std::vector<Offer>> all = SimulatedProgram::offers(watched);
    for (std::size_t region = 0; region < kRegions; ++region) {
      for (std::size_t site = 0; site < 12 * cores; ++site) {
        all[region].push_back({.key = key(region, knob::kUnrollCount)});
        all[region].back().key.site = std::to_string(site);
      }
    }
    return all;
  }
  [[nodiscard]] std::size_t width() const override { return cores; }
  [[nodiscard]] Seconds typical_build() const override { return kBuild / cores; }
  void prepare(const std::vector<Plan>& plans) override {
    left -= kBuild * ((plans.size() + cores - 1) / cores);
    prepared_ = {plans.begin(), plans.end()};
  }
  BuildPtr build(const Plan& plan, BuildKind kind) override {
    Build made = *SimulatedProgram::build(plan, kind);
    left += (prepared_.contains(plan) ? kBuild : Seconds()) - kBookkeeping;
    for (const auto& [place, value] : plan) {
      if (place.site.empty()) continue;
      for (const std::size_t region : {std::size_t{place.function == "f1" ? 1U : 0U}, kRegions})
        made.codes[region] += place.function + describe_setting(place, value);
    }
    made.machine_code = std::hash<std::string>()(made.codes.back());
    return std::make_shared<Build>(std::move(made));
  }

 private:
  std::set<Plan> prepared_;
};

TEST(Search, TrialsRiseInStepWithTheCores) {
  double on_one = 0;
  for (const std::size_t cores : {1, 2, 16, 64}) {
    EndlessProgram program(cores);
    search(program);
    const double a_minute =
        program.programs_run.size() * Seconds(60) / (Seconds(60) - program.left);
    if (cores == 1) on_one = a_minute;
    std::cout << cores << " cores: " << std::lround(a_minute) << " trials a minute\n";
    EXPECT_GT(a_minute, 0.6 * on_one * cores) << cores;
  }
}

TEST_P(SeededSearch, GoesOnInTheTimeThatAConfirmationHasLeft) {
  SimulatedProgram program = program_of(8, one_good_width_each(8));
  program.left = Seconds(14);
  const BuildPtr baseline = program.build({}, BuildKind::kWatched);
  const std::vector runs(2, program.run(*baseline).value_or(Costs()));
  Experience none;
  Search search(program.environment(), {}, none, baseline, runs);
  const double first = program.true_speedup(search.run()->plan);
  const Seconds confirmation(3);
  EXPECT_FALSE(search.can_resume(confirmation));

  program.left = Seconds(40);
  ASSERT_TRUE(search.can_resume(confirmation));
  const BuildPtr better = search.resume(confirmation);
  ASSERT_NE(better, nullptr);
  EXPECT_GT(program.true_speedup(better->plan), first);
  EXPECT_GE(program.left, confirmation);
}

TEST_P(SeededSearch, TakesWideRegistersOnlyWhereTheyRepayTheLowerClock) {
  const Plan wide = {{key(0, knob::kVectorizeRegisterBits), 512}};
  for (const double slowdown : {1.02, 1.3}) {
    SimulatedProgram program =
        program_of(4, {{.settings = wide, .speedup = 2, .core_slowdown = slowdown},
                       {width(0, 8), 0, 1.3},
                       {with_settings(wide, width(0, 8)), 0, 1 / 1.3}});
    program.cores = 2;
    program.offered.emplace_back(knob::kVectorizeRegisterBits);
    EXPECT_EQ(search(program), slowdown < 1.1 ? wide : width(0, 8));
  }
}

TEST_P(SeededSearch, TunesTheLoopsOfOneFunctionAtOnceAndTheFunctionApartFromThem) {
  constexpr std::size_t kRegions = 13;
  std::vector<Effect> effects = one_good_width_each(kRegions);
  std::erase_if(effects, [](const Effect& effect) { return effect.region == 0; });
  Plan best = unroll(0, 4);
  for (const Effect& effect : effects) {
    if (effect.speedup > 1) best = with_settings(best, effect.settings);
  }
  effects.push_back({unroll(0, 4), 0, 1.3});
  effects.push_back({unroll(0, 8), 0, 0.5});
  SimulatedProgram program = program_of(kRegions, effects);
  program.one_function = true;
  EXPECT_EQ(search(program, {.max_trials = 24}), best);
}

TEST_P(SeededSearch, RefinesAWinnerWithASecondKnob) {
  const Plan both = with_settings(width(0, 8), unroll(0, 4));
  SimulatedProgram program = program_of(1, {{width(0, 8), 0, 1.3}, {both, 0, 1.5}});
  EXPECT_EQ(search(program), both);
}

TEST_P(SeededSearch, FindsAKnobThatPaysOnlyWithItsCompanion) {
  const Plan copies = {{key(0, knob::kCodegenDispatchCopies), 1000}};
  const Plan both = with_settings(copies, {{key(0, knob::kCodegenTailMerge), 0}});
  SimulatedProgram program = program_of(1, {{copies, 0, 0.9}, {both, 0, 1.5}});
  program.offered = {knob::kCodegenDispatchCopies};
  EXPECT_EQ(search(program), both);
}

TEST_P(SeededSearch, PrunesASettingThatALaterOneMadeIdle) {
  const Plan both = with_settings(width(0, 8), unroll(0, 4));
  SimulatedProgram program =
      program_of(1, {{width(0, 8), 0, 1.3}, {unroll(0, 4), 0, 2}, {both, 0, 1 / 1.3}});
  EXPECT_EQ(search(program, {.suggestions = {both}}), unroll(0, 4));
}

TEST_P(SeededSearch, KeepsTheSettingsOfAFunctionThatIsLaterInlined) {
  const Plan inlined = {{key(0, knob::kInlineExtraThreshold), 500}};
  const Plan two = with_settings(width(1, 8), unroll(1, 4));
  const Plan all = with_settings(two, inlined);
  SimulatedProgram program =
      program_of(2, {{width(1, 8), 1, 2},
                     {two, 1, 1.5},
                     {.settings = all, .region = 1, .speedup = 2, .inlines = true}});
  program.offered.emplace_back(knob::kInlineExtraThreshold);
  EXPECT_EQ(search(program), all);
}

TEST_P(SeededSearch, AdoptsLittleThatOnlyNoiseFavours) {
  std::vector<Effect> idle;
  for (std::size_t region = 0; region < 10; ++region) {
    for (const int value : kWidths) idle.push_back({width(region, value), region, 1});
  }
  idle.push_back({unroll(0, 4), 0, 3});
  SimulatedProgram program(10, idle, GetParam(), 0.08);
  const Plan plan = search(program);
  EXPECT_TRUE(std::ranges::includes(plan, unroll(0, 4)));
  EXPECT_LE(plan.size(), 2U);
}

TEST_P(SeededSearch, BacksOffWhereWinnersInterfere) {
  const Plan both = with_settings(width(0, 8), width(1, 4));
  SimulatedProgram program =
      program_of(2, {{width(0, 8), 0, 2}, {width(1, 4), 1, 1.3}, {both, 0, 0.2}});
  EXPECT_EQ(search(program).size(), 1U);
}

TEST_P(SeededSearch, PassesOverAFaultyMoveAndKeepsThoseBuiltWithIt) {
  for (const auto fault : {Effect::Fault::kBuild, Effect::Fault::kRun, Effect::Fault::kCheck}) {
    SimulatedProgram program = program_of(2, {{width(0, 8), 0, 3, fault}, {width(1, 8), 1, 2}});
    EXPECT_EQ(search(program), width(1, 8)) << static_cast<int>(fault);
  }
}

TEST_P(SeededSearch, KeepsToTheTrialLimit) {
  for (const std::size_t limit : {1, 2, 5}) {
    SimulatedProgram program = program_of(8, one_good_width_each(8));
    search(program, {.max_trials = limit});
    EXPECT_LE(program.programs_run.size(), limit + 1);
  }
}

TEST_P(SeededSearch, BuildsNoCombinationThatTheTrialLimitForbidsToRun) {
  std::vector<Effect> effects = one_good_width_each(40);
  effects.push_back({with_settings(width(1, 4), width(3, 16)), 1, 0.4});
  SimulatedProgram program = program_of(40, effects);
  EXPECT_GT(program.true_speedup(search(program, {.max_trials = 3})), 1.1);
  EXPECT_LE(program.builds, 8);
}

TEST_P(SeededSearch, LeavesTimeToConfirm) {
  SimulatedProgram program = program_of(8, one_good_width_each(8));
  program.left = Seconds(20);
  EXPECT_GT(program.true_speedup(search(program)), 1.1);
  EXPECT_GE(program.left, 8 * SimulatedProgram::kRun);
}

// It can only estimate the noise, so now and then it leaves too little.
TEST(Search, NearlyAlwaysLeavesTimeToConfirmAWinnerThatGainsHalfOfWhatItSeemedTo) {
  constexpr double kSpeedup = 1.2;
  constexpr double kJitter = 0.1;
  std::vector<Effect> effects = {{width(0, 8), 0, kSpeedup}};
  for (const int value : kWidths) effects.push_back({unroll(0, value), 0, 1});
  const double pairs = Confirmation::pairs_needed(std::log(kSpeedup) / 2, std::sqrt(2) * kJitter);
  int too_little = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SimulatedProgram program(1, effects, seed, 0.01);
    program.cores = 1;
    program.neighbours = NoisyMachine(~seed, kJitter);
    program.left = Seconds(80);
    // More than there is time for.
    program.offered.insert(
        program.offered.end(),
        {knob::kVectorizeInterleave, knob::kUnrollThreshold, knob::kSlpThreshold, knob::kUnrollPeel,
         knob::kUnrollPartialThreshold, knob::kUnrollPeelLimit, knob::kVectorizeThreshold,
         knob::kVectorizeMaxInterleave});
    ASSERT_NEAR(program.true_speedup(search(program)), kSpeedup, 1e-9) << seed;
    if (program.left < 2 * pairs * SimulatedProgram::kRun) ++too_little;
  }
  EXPECT_LE(too_little, 2);
}

TEST_P(SeededSearch, NeverRunsCodeThatItHasSeenAndStopsWhenNothingIsLeft) {
  SimulatedProgram program = program_of(3, {});
  EXPECT_TRUE(search(program).empty());
  EXPECT_EQ(program.programs_run.size(), 1U);
  EXPECT_GT(program.left, Seconds(120));
}

TEST_P(SeededSearch, BuildsNothingThatAPreviewRulesOut) {
  SimulatedProgram program = program_of(1, {{width(0, 8), 0, 2}});
  program.previews = true;
  EXPECT_EQ(search(program), width(0, 8));
  EXPECT_LE(program.builds, 5);
}

TEST_P(SeededSearch, PreviewsThatFindNothingLeaveTimeToConfirmTheStart) {
  SimulatedProgram program = program_of(1, {});
  program.previews = true;
  program.preview_time = Seconds(3);
  program.left = Seconds(24);
  program.offered.insert(program.offered.end(), {knob::kVectorizeInterleave, knob::kUnrollPeel});
  search(program, {.start_gain = 0.1});
  // Twelve pairs of runs.
  EXPECT_GT(program.left, 24 * SimulatedProgram::kRun);
}

TEST_P(SeededSearch, LeavesTimeToConfirmAfterABuildThatTakesTwiceAsLongAsExpected) {
  SimulatedProgram program = program_of(1, {});
  program.previews = true;
  program.preview_time = Seconds(2);
  program.unpatched_time = Seconds(8);
  program.left = Seconds(60);
  program.offered.insert(program.offered.end(),
                         {knob::kVectorizeInterleave, knob::kUnrollPeel, knob::kUnrollThreshold,
                          knob::kSlpThreshold, knob::kVectorizeThreshold});
  search(program, {.start_gain = 0.15});
  EXPECT_GT(program.left - (2 * program.full_build()), 32 * SimulatedProgram::kRun);
}

TEST_P(SeededSearch, StartsNoFullBuildThatWouldTakeTheConfirmationsTime) {
  SimulatedProgram program = program_of(1, {{width(0, 4), 0, 0.7}, {width(0, 8), 0, 0.7}});
  program.unpatched_time = Seconds(40);
  program.left = Seconds(80);
  search(program, {.start_gain = 0.1});
  EXPECT_GT(program.left, *program.unpatched_time);
}

TEST_P(SeededSearch, TriesNoKnobThatIsNotAllowed) {
  SimulatedProgram program = program_of(1, {{width(0, 8), 0, 2}, {unroll(0, 4), 0, 1.3}});
  const auto unrolls = [](const OverrideKey& one) { return one.knob == knob::kUnrollCount; };
  EXPECT_EQ(search(program, {.allowed = unrolls}), unroll(0, 4));
}

TEST_P(SeededSearch, TuningAgainStartsFromTheOldWinnerAndSkipsWhatFailed) {
  SimulatedProgram first = program_of(4, one_good_width_each(4));
  Experience then;
  const Plan winner = search(first, {}, &then);
  Experience now;
  for (const Attempt& attempt : then.new_attempts()) now.add_earlier(attempt);

  SimulatedProgram second = program_of(4, one_good_width_each(4));
  EXPECT_EQ(search(second, {.suggestions = {winner}}, &now), winner);
  EXPECT_LT(second.builds, first.builds / 2);
}

}  // namespace
}  // namespace truecost
