#include "models/search/search.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "models/plan/knobs.h"
#include "models/statistics/confirmation.h"
#include "tests/models/simulated_lab.h"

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

Plan search(SimulatedLab& lab, const SearchOptions& options = {},
            Experience* experience = nullptr) {
  const BuildPtr baseline = lab.build_watched({});
  std::vector<Costs> runs(6);
  for (Costs& costs : runs) costs = lab.run(*baseline).value_or(Costs());
  Experience none;
  return Search(lab, options, experience == nullptr ? none : *experience, baseline, runs)
      .run()
      ->plan;
}

class SeededSearch : public testing::TestWithParam<std::uint64_t> {
 protected:
  static SimulatedLab lab_of(std::size_t regions, std::vector<Effect> effects) {
    return {regions, std::move(effects), GetParam(), 0.01};
  }
};
INSTANTIATE_TEST_SUITE_P(Seeds, SeededSearch, testing::Values(1, 2, 3));

TEST_P(SeededSearch, GivesEachFunctionItsOwnBestInTrialsThatDoNotGrowWithTheirNumber) {
  for (const std::size_t regions : {4, 40}) {
    SimulatedLab lab = lab_of(regions, one_good_width_each(regions));
    const Plan plan = search(lab);
    EXPECT_NEAR(lab.true_speedup(plan), 2, 1e-9) << regions;
    EXPECT_EQ(plan.size(), regions);
    EXPECT_LE(lab.programs_run.size(), 16U) << regions;
  }
}

TEST_P(SeededSearch, GoesOnFromAnyStandingAndRunsOnlyItsLeadsAgain) {
  for (const int blocks : {1, 3, 6}) {
    SimulatedLab first = lab_of(1, one_good_width_each(1));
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
    SimulatedLab second = lab_of(1, one_good_width_each(1));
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
    SimulatedLab lab = lab_of(8, effects);
    lab.cores = cores;
    lab.previews = true;
    EXPECT_NEAR(lab.true_speedup(search(lab)), 2, 1e-9) << cores;
    left.push_back(lab.left);
  }
  EXPECT_GT(left.back(), left.front());
}

TEST_P(SeededSearch, TakesWideRegistersOnlyWhereTheyRepayTheLowerClock) {
  const Plan wide = {{key(0, knob::kVectorizeRegisterBits), 512}};
  for (const double slowdown : {1.02, 1.3}) {
    SimulatedLab lab = lab_of(4, {{.settings = wide, .speedup = 2, .core_slowdown = slowdown},
                                  {width(0, 8), 0, 1.3},
                                  {with_settings(wide, width(0, 8)), 0, 1 / 1.3}});
    lab.cores = 2;
    lab.offered.emplace_back(knob::kVectorizeRegisterBits);
    EXPECT_EQ(search(lab), slowdown < 1.1 ? wide : width(0, 8));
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
  SimulatedLab lab = lab_of(kRegions, effects);
  lab.one_function = true;
  EXPECT_EQ(search(lab, {.max_trials = 24}), best);
}

TEST_P(SeededSearch, RefinesAWinnerWithASecondKnob) {
  const Plan both = with_settings(width(0, 8), unroll(0, 4));
  SimulatedLab lab = lab_of(1, {{width(0, 8), 0, 1.3}, {both, 0, 1.5}});
  EXPECT_EQ(search(lab), both);
}

TEST_P(SeededSearch, PrunesASettingThatALaterOneMadeIdle) {
  const Plan both = with_settings(width(0, 8), unroll(0, 4));
  SimulatedLab lab = lab_of(1, {{width(0, 8), 0, 1.3}, {unroll(0, 4), 0, 2}, {both, 0, 1 / 1.3}});
  EXPECT_EQ(search(lab, {.suggestions = {both}}), unroll(0, 4));
}

TEST_P(SeededSearch, KeepsTheSettingsOfAFunctionThatIsLaterInlined) {
  const Plan inlined = {{key(0, knob::kInlineExtraThreshold), 500}};
  const Plan two = with_settings(width(1, 8), unroll(1, 4));
  const Plan all = with_settings(two, inlined);
  SimulatedLab lab = lab_of(2, {{width(1, 8), 1, 2},
                                {two, 1, 1.5},
                                {.settings = all, .region = 1, .speedup = 2, .inlines = true}});
  lab.offered.emplace_back(knob::kInlineExtraThreshold);
  EXPECT_EQ(search(lab), all);
}

TEST_P(SeededSearch, AdoptsLittleThatOnlyNoiseFavours) {
  std::vector<Effect> idle;
  for (std::size_t region = 0; region < 10; ++region) {
    for (const int value : kWidths) idle.push_back({width(region, value), region, 1});
  }
  idle.push_back({unroll(0, 4), 0, 3});
  SimulatedLab lab(10, idle, GetParam(), 0.08);
  const Plan plan = search(lab);
  EXPECT_TRUE(std::ranges::includes(plan, unroll(0, 4)));
  EXPECT_LE(plan.size(), 2U);
}

TEST_P(SeededSearch, BacksOffWhereWinnersInterfere) {
  const Plan both = with_settings(width(0, 8), width(1, 4));
  SimulatedLab lab = lab_of(2, {{width(0, 8), 0, 2}, {width(1, 4), 1, 1.3}, {both, 0, 0.2}});
  EXPECT_EQ(search(lab).size(), 1U);
}

TEST_P(SeededSearch, PassesOverAFaultyMoveAndKeepsThoseBuiltWithIt) {
  for (const auto fault : {Effect::Fault::kBuild, Effect::Fault::kRun, Effect::Fault::kCheck}) {
    SimulatedLab lab = lab_of(2, {{width(0, 8), 0, 3, fault}, {width(1, 8), 1, 2}});
    EXPECT_EQ(search(lab), width(1, 8)) << static_cast<int>(fault);
  }
}

TEST_P(SeededSearch, KeepsToTheTrialLimit) {
  for (const std::size_t limit : {1, 2, 5}) {
    SimulatedLab lab = lab_of(8, one_good_width_each(8));
    search(lab, {.max_trials = limit});
    EXPECT_LE(lab.programs_run.size(), limit + 1);
  }
}

TEST_P(SeededSearch, BuildsNoCombinationThatTheTrialLimitForbidsToRun) {
  std::vector<Effect> effects = one_good_width_each(40);
  effects.push_back({with_settings(width(1, 4), width(3, 16)), 1, 0.4});
  SimulatedLab lab = lab_of(40, effects);
  EXPECT_GT(lab.true_speedup(search(lab, {.max_trials = 3})), 1.1);
  EXPECT_LE(lab.builds, 8);
}

TEST_P(SeededSearch, LeavesTimeToConfirm) {
  SimulatedLab lab = lab_of(8, one_good_width_each(8));
  lab.left = Seconds(20);
  EXPECT_GT(lab.true_speedup(search(lab)), 1.1);
  EXPECT_GE(lab.left, 8 * SimulatedLab::kRun);
}

TEST_P(SeededSearch, LeavesTimeToConfirmAWinnerThatGainsHalfOfWhatItSeemedTo) {
  constexpr double kSpeedup = 1.2;
  constexpr double kJitter = 0.1;
  std::vector<Effect> effects = {{width(0, 8), 0, kSpeedup}};
  for (const int value : kWidths) effects.push_back({unroll(0, value), 0, 1});
  SimulatedLab lab = lab_of(1, effects);
  lab.cores = 1;
  lab.neighbours = NoisyMachine(~GetParam(), kJitter);
  lab.left = Seconds(80);
  // More than there is time for.
  lab.offered.insert(lab.offered.end(),
                     {knob::kVectorizeInterleave, knob::kUnrollThreshold, knob::kSlpThreshold,
                      knob::kUnrollPeel, knob::kUnrollPartialThreshold, knob::kUnrollPeelLimit,
                      knob::kVectorizeThreshold, knob::kVectorizeMaxInterleave});
  ASSERT_NEAR(lab.true_speedup(search(lab)), kSpeedup, 1e-9);
  const double pairs = Confirmation::pairs_needed(std::log(kSpeedup) / 2, std::sqrt(2) * kJitter);
  EXPECT_GE(lab.left.count(), (2 * pairs * SimulatedLab::kRun).count());
}

TEST_P(SeededSearch, NeverRunsCodeThatItHasSeenAndStopsWhenNothingIsLeft) {
  SimulatedLab lab = lab_of(3, {});
  EXPECT_TRUE(search(lab).empty());
  EXPECT_EQ(lab.programs_run.size(), 1U);
  EXPECT_GT(lab.left, Seconds(120));
}

TEST_P(SeededSearch, BuildsNothingThatAPreviewRulesOut) {
  SimulatedLab lab = lab_of(1, {{width(0, 8), 0, 2}});
  lab.previews = true;
  EXPECT_EQ(search(lab), width(0, 8));
  EXPECT_LE(lab.builds, 5);
}

TEST_P(SeededSearch, TriesNoKnobThatIsNotAllowed) {
  SimulatedLab lab = lab_of(1, {{width(0, 8), 0, 2}, {unroll(0, 4), 0, 1.3}});
  const auto unrolls = [](const OverrideKey& one) { return one.knob == knob::kUnrollCount; };
  EXPECT_EQ(search(lab, {.allowed = unrolls}), unroll(0, 4));
}

TEST_P(SeededSearch, TuningAgainStartsFromTheOldWinnerAndSkipsWhatFailed) {
  SimulatedLab first = lab_of(4, one_good_width_each(4));
  Experience then;
  const Plan winner = search(first, {}, &then);
  Experience now;
  for (const Attempt& attempt : then.new_attempts()) now.add_earlier(attempt);

  SimulatedLab second = lab_of(4, one_good_width_each(4));
  EXPECT_EQ(search(second, {.suggestions = {winner}}, &now), winner);
  EXPECT_LT(second.builds, first.builds / 2);
}

}  // namespace
}  // namespace truecost
