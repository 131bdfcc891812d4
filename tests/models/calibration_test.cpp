// Calibration on a simulated machine, whose truth is known.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "models/calibration/exploration.h"
#include "models/calibration/learning.h"
#include "models/calibration/prior.h"
#include "models/calibration/rules.h"
#include "models/calibration/validation.h"
#include "models/plan/knobs.h"
#include "models/search/beliefs.h"
#include "support/error.h"

namespace truecost {
namespace {

using testing::HasSubstr;

const Setting kByFour{knob::kUnrollCount, {}, 4};

Features loop_of(int size) {
  Features features;
  features[Feature::kSize] = size;
  return features;
}

/// Each program has a short loop and a long one, and only unrolling by four changes them.
class SimulatedRunner : public ExperimentRunner {
 public:
  using Truth = std::function<double(const CorpusProgram&, int size)>;

  explicit SimulatedRunner(Truth truth) : truth_(std::move(truth)) {
    for (int number = 0; number < 12; ++number) {
      CorpusProgram& program = programs_.emplace_back(
          CorpusProgram{.name = std::to_string(number), .held_out = number >= 8});
      for (const int size : {10 + number, 60 + number}) {
        const std::string name = std::to_string(size);
        const Offer offer{.key = {.function = name, .site = "loop", .knob = knob::kUnrollCount},
                          .features = loop_of(size)};
        program.tasks.push_back({.name = name, .offers = {offer}, .functions = {name}});
      }
    }
  }

  [[nodiscard]] const std::vector<CorpusProgram>& programs() const override { return programs_; }
  [[nodiscard]] bool has_time() const override { return true; }

  std::vector<ExperimentResult> run(const std::vector<Experiment>& experiments) override {
    std::vector<ExperimentResult> results;
    for (const auto& [number, plan] : experiments) {
      ExperimentResult& result = results.emplace_back();
      for (const Task& task : programs_[number].tasks) {
        const Features& features = task.offers[0].features;
        const bool unrolled = std::ranges::any_of(plan, [&](const auto& entry) {
          return entry.second == 4 && applies(entry.first, "", task.name, "") &&
                 entry.first.when.holds(features);
        });
        const double gain = truth_(programs_[number], features[Feature::kSize]);
        result.observations.push_back(unrolled ? Observation{"unrolled", gain, 0.01} : task.own);
      }
    }
    return results;
  }

  Model calibrate() {
    explore(*this, {}, {}, [this](const std::vector<MeasuredDecision>& fresh) {
      decisions.insert(decisions.end(), fresh.begin(), fresh.end());
    });
    Model model{.beliefs = learn(decisions)};
    choose_rules(*this, model);
    test_on_held_out(*this, model);
    return model;
  }

  std::vector<MeasuredDecision> decisions;

 private:
  Truth truth_;
  std::vector<CorpusProgram> programs_;
};

double short_loops_gain(const CorpusProgram& /*program*/, int size) {
  return size < 40 ? 0.2 : -0.2;
}

TEST(Calibration, TellsTheLoopsThatGainFromThoseThatLose) {
  SimulatedRunner runner(short_loops_gain);
  const Model model = runner.calibrate();
  ASSERT_TRUE(model.accepted) << model.verdict;
  ASSERT_EQ(model.plan.size(), 1);
  EXPECT_TRUE(model.plan.begin()->first.when.holds(loop_of(21)));
  EXPECT_FALSE(model.plan.begin()->first.when.holds(loop_of(55)));
  EXPECT_NEAR(model.held_out.speedup, std::exp(0.1), 1e-9);
  EXPECT_GT(belief_on(model.beliefs, kByFour, loop_of(12))->promise,
            belief_on(model.beliefs, kByFour, loop_of(62))->promise);
}

TEST(Calibration, LearnsNothingFromHeldOutPrograms) {
  SimulatedRunner runner(short_loops_gain);
  runner.calibrate();
  EXPECT_EQ(runner.decisions.size(), 16);
  for (const MeasuredDecision& each : runner.decisions) EXPECT_LT(std::stoi(each.program), 8);
}

TEST(Calibration, ServesNothingThatFailsOnHeldOutPrograms) {
  for (const auto& [elsewhere, verdict] :
       {std::pair(0.0, "did not beat"), {-0.3, "no rule helped"}}) {
    const Model model = SimulatedRunner([&](const CorpusProgram& program, int size) {
                          return program.held_out ? elsewhere : short_loops_gain(program, size);
                        }).calibrate();
    EXPECT_FALSE(model.accepted);
    EXPECT_TRUE(model.plan.empty());
    EXPECT_THAT(model.verdict, HasSubstr(verdict));
  }
}

TEST(Calibration, WithdrawsOnlyTheRuleThatSlowsAHeldOutProgram) {
  SimulatedRunner runner([](const CorpusProgram& program, int size) {
    return program.name == "9" && size > 40 ? -0.5 : 0.2;
  });
  Model model;
  for (const char* when : {"size < 40", "size >= 40"})
    model.plan[{.layer = Layer::kModel, .knob = kByFour.knob, .when = parse_condition(when)}] = 4;
  test_on_held_out(runner, model);
  ASSERT_TRUE(model.accepted);
  ASSERT_EQ(model.plan.size(), 1);
  EXPECT_EQ(to_text(model.plan.begin()->first.when), "size < 40");
  EXPECT_THAT(model.verdict, HasSubstr("slowed one of them"));
}

TEST(Calibration, AbstainsWhereOneProgramHasAllTheGain) {
  const Model model = SimulatedRunner([](const CorpusProgram& program, int /*size*/) {
                        return program.name == "3" ? 0.7 : 0;
                      }).calibrate();
  EXPECT_EQ(std::ranges::count(model.beliefs, true, &Belief::confident), 0);
  EXPECT_FALSE(model.accepted);
}

TEST(Calibration, DropsARuleThatSlowsOneTaskMuch) {
  const Model model = SimulatedRunner([](const CorpusProgram& program, int size) {
                        return program.name == "3" && size > 40 ? -0.3 : 0.3;
                      }).calibrate();
  ASSERT_EQ(model.proposals.size(), 1);
  EXPECT_THAT(model.proposals[0].verdict, HasSubstr("slows a task"));
}

TEST(Rules, LeaveOutWhatNeedsAnOutputCheck) {
  EXPECT_TRUE(may_serve(kByFour));
  for (const KnobId knob : knobs()) {
    if (knob->transform == "loop-nest" || knob->transform == "simplify" ||
        knob == knob::kVectorizeFoldTail || knob->scope == Scope::kFile) {
      EXPECT_FALSE(may_serve({knob, {}, 1})) << knob->name;
    }
  }
}

TEST(Rules, InlineNoLargeFrame) {
  const Override rule = rule_of({.setting = {knob::kInlineExtraThreshold, {}, 500}});
  EXPECT_TRUE(rule.when.holds(parse_features("depth=1 local-bytes=8")));
  EXPECT_FALSE(rule.when.holds(parse_features("depth=1 local-bytes=4096")));
}

TEST(Rules, CorrectOnlyACostThatIsFarTooLow) {
  const auto cost = [](KnobId knob, double measured) {
    return OperationCost{
        .operation = {knob, "load", "v8i32"}, .llvm_cost = 10, .measured_cost = measured};
  };
  std::vector<OperationCost> costs(4, cost(knob::kCostGather, 45));
  costs.resize(8, cost(knob::kCostMemory, 18));
  costs.push_back(cost(knob::kCostMasked, 90));
  const std::vector<Override> rules = cost_corrections(costs);
  ASSERT_EQ(rules.size(), 1);
  EXPECT_EQ(describe_setting(rules[0], rules[0].value),
            "cost.gather[loop-vectorize,load,vector]=400");
}

TEST(Conditions, AreReadAsTheyAreWritten) {
  const Condition when = parse_condition("size < 40 and loads >= 2 and size < 30");
  EXPECT_EQ(to_text(when), "size < 30 and loads >= 2");
  EXPECT_EQ(in_words(when), "fewer than 30 instructions and at least 2 loads");
  EXPECT_TRUE(when.holds(parse_features("size=29 loads=2")));
  EXPECT_FALSE(when.holds(parse_features("size=30 loads=2")));
  for (const char* bad :
       {"size", "size <= 3", "colour < 3", "size < 3 or loads < 3", "size < 3 and"})
    EXPECT_THROW(parse_condition(bad), Error) << bad;
}

TEST(Prior, GivesEachRowsDecision) {
  const auto rows = parse_prior("titles\njsmn,unroll.count,,,4,-0.25,0.5,1,size=7\n");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].setting, kByFour);
  EXPECT_EQ(rows[0].gain, -0.25);
  EXPECT_EQ(rows[0].features, loop_of(7));
  EXPECT_THROW(parse_prior("titles\njsmn,unroll.count,,,four\n"), Error);
}

}  // namespace
}  // namespace truecost
