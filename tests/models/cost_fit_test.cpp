#include "models/calibration/cost_fit.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>

#include "models/calibration/choices.h"
#include "models/plan/knobs.h"

namespace truecost {
namespace {

const Operation kAdd{knob::kCostArithmetic, "add", "v8i32"};
const Operation kGather{knob::kCostGather, "load", "v8i32"};
const Operation kScalar{knob::kCostArithmetic, "add", "i32"};

/// Kernels with random amounts of each operation, on a machine where those take these factors.
std::vector<CostSample> kernels(int count, double add, double gather) {
  std::mt19937 random(count);
  std::vector<CostSample> samples;
  for (int index = 0; index < count; ++index) {
    const auto adds = static_cast<double>(1 + (random() % 20));
    const auto gathers = static_cast<double>(random() % 3);
    const auto scalar_cost = static_cast<double>(10 + (random() % 50));
    samples.push_back(
        {.prices = {{kAdd, adds, adds}, {kGather, gathers, 10 * gathers}, {kScalar, 2, 2}},
         .measured = (add * adds) + (gather * 10 * gathers) + 2 + (0.2 * scalar_cost),
         .scalar_cost = scalar_cost});
  }
  return samples;
}

TEST(CostFit, BlamesTheOperationThatIsSlowAndNoOther) {
  const CostFit fit(kernels(300, 1, 4));
  EXPECT_NEAR(fit.factor(kGather), 4, 0.3);
  EXPECT_NEAR(fit.factor(kAdd), 1, 0.2);
  const Plan plan = fit.overrides("slp", 1);
  EXPECT_EQ(percentage_in(plan, "slp", kGather), 400);
  EXPECT_EQ(percentage_in(plan, "loop-vectorize", kGather), 100);
  EXPECT_EQ(percentage_in(plan, "slp", kScalar), 100);
}

TEST(CostFit, ThinEvidenceMovesLess) {
  const CostSample slow{.prices = {{kGather, 1, 10}}, .measured = 80};
  const double once = CostFit({slow}).factor(kGather);
  EXPECT_GT(once, 1);
  EXPECT_LT(once, 3);
  EXPECT_NEAR(CostFit(std::vector(100, slow)).factor(kGather), 8, 0.2);
  EXPECT_EQ(CostFit({}).factor(kGather), 1);
}

TEST(CostFit, ATypeThatWasNotMeasuredFollowsItsOperation) {
  const Plan plan = CostFit(kernels(300, 1, 4)).overrides("slp", 1);
  EXPECT_GT(percentage_in(plan, "slp", {knob::kCostGather, "load", "v4f64"}), 100);
  EXPECT_EQ(percentage_in(plan, "slp", {knob::kCostShuffle, "reverse", "v4f64"}), 100);
}

TEST(CostFit, MasksOfAllLengthsShareOneOverride) {
  const auto lane = [](const char* type) {
    return Operation{knob::kCostInsertExtract, "extractelement", type};
  };
  const CostSample slow{.prices = {{lane("v8i1"), 8, 8}}, .measured = 64, .scalar_cost = 1};
  const Plan plan = CostFit(std::vector(100, slow)).overrides("slp", 1, lane("mask"));
  EXPECT_EQ(percentage_in(plan, "slp", lane("v4i1")), 800);
  EXPECT_EQ(percentage_in(plan, "slp", lane("v8i32")), 100);
}

TEST(Choices, OnlyAFormThatCostsRuleOutCanBeBroughtBack) {
  const Plan plan = CostFit(kernels(300, 1, 4)).overrides("slp", 1);
  const auto worth = [&](double scalar_cost) {
    const KernelForm scalar{.prices = {{kScalar, 1, scalar_cost}}, .gain = 0.25};
    return foreseen_worth({{.chosen = {{kGather, 1, 10}}, .others = {scalar}}}, "slp", plan);
  };
  EXPECT_EQ(worth(30), 0.25);
  EXPECT_EQ(worth(50), 0);
  EXPECT_EQ(worth(5), 0);
}

RC_GTEST_PROP(CostFit, OverridesAreValidAndMakeNothingFree, ()) {
  const auto factor = [] { return std::exp2(*rc::gen::inRange(-60, 60) / 10.0); };
  const double add = factor();
  const Plan plan = CostFit(kernels(10, add, factor())).overrides("slp", *rc::gen::element(1, 2));
  for (const auto& [key, value] : plan) check_override(key, value);
  // LLVM's cost of 1, rounded as the plugin does.
  RC_ASSERT((percentage_in(plan, "slp", kAdd) + 50) / 100 >= 1);
}

}  // namespace
}  // namespace truecost
