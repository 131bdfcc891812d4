#include "models/calibration/calibration.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <set>

#include "models/plan/knobs.h"

namespace truecost {
namespace {

using testing::HasSubstr;

/// A machine on which one setting changes the SLP kernels, and nothing else changes anything.
class SimulatedRig : public ExperimentRunner {
 public:
  using World = std::function<Gains(const Kernel&)>;

  SimulatedRig(const std::vector<Kernel>& corpus, World world)
      : corpus_(corpus), world_(std::move(world)) {}

  std::vector<OperationTime> time_operations() override {
    const Operation add{knob::kCostArithmetic, "add", "i32"};
    return {{.operation = add, .prices = {{add, 1, 1}}, .time = 0.25}};
  }

  std::vector<ExperimentResult> run(const std::vector<Experiment>& experiments) override {
    std::vector<ExperimentResult> results;
    for (const Experiment& experiment : experiments) {
      ExperimentResult& result = results.emplace_back();
      const bool in_force = std::ranges::includes(experiment.plan, setting);
      if (in_force) result.failure = failure;
      if (!result.failure.empty()) continue;
      for (const std::size_t index : experiment.kernels) {
        const bool changed = in_force && corpus_[index].transform == "slp";
        result.observations[index] = {.code = changed ? "new" : "old",
                                      .code_bytes = changed ? 100 * growth : 100,
                                      .gains = changed ? world_(corpus_[index]) : Gains()};
      }
    }
    return results;
  }

  [[nodiscard]] bool affords(std::size_t /*kernels*/) const override { return has_time; }
  [[nodiscard]] int register_bits() const override { return 256; }
  void begin_phase(const std::string& /*phase*/) override {}

  Plan setting = model_setting(knob::kSlpThreshold, 5);
  std::string failure;
  double growth = 1;
  bool has_time = true;

 private:
  const std::vector<Kernel>& corpus_;
  World world_;
};

Gains everywhere(double gain) { return {gain, gain, gain, gain, gain}; }

class CalibrationTest : public testing::Test {
 protected:
  /// With one gain for each role.
  SimulatedRig runner(double fit, double check, double test) const {
    return {corpus_, [gains = std::array{fit, check, test}](const Kernel& kernel) {
              return everywhere(gains.at(static_cast<std::size_t>(kernel.role)));
            }};
  }

  std::string reason(SimulatedRig runner) {
    model_ = calibrate(corpus_, runner);
    const auto is_tried = [&](const Verdict& each) { return each.proposal.plan == runner.setting; };
    return std::ranges::find_if(model_.verdicts, is_tried)->reason;
  }

  std::vector<Kernel> corpus_ = generate_corpus(2);
  CalibratedModel model_;
};

TEST_F(CalibrationTest, ServesWhatHelpsAllFamilies) {
  EXPECT_EQ(reason(runner(0.2, 0.2, 0.1)), "kept");
  EXPECT_TRUE(model_.beats_llvm);
  EXPECT_EQ(model_.plan, model_setting(knob::kSlpThreshold, 5));
  const auto changed = std::ranges::count_if(corpus_, [](const Kernel& kernel) {
    return kernel.role == KernelRole::kTest && kernel.transform == "slp";
  });
  EXPECT_NEAR(model_.gain.mean * model_.gain.count, 0.1 * changed, 1e-9);
}

TEST_F(CalibrationTest, DropsWhatHelpsOnlyTheFittingFamilies) {
  EXPECT_THAT(reason(runner(0.5, 0, 0.5)), HasSubstr("held-out"));
  EXPECT_FALSE(model_.beats_llvm);
}

TEST_F(CalibrationTest, AModelThatLosesOnTheTestFamiliesIsNotServed) {
  EXPECT_EQ(reason(runner(0.2, 0.2, -0.01)), "kept");
  EXPECT_FALSE(model_.beats_llvm);
  EXPECT_THAT(model_.verdict, HasSubstr("did not beat"));
}

TEST_F(CalibrationTest, LeavesToTuneWhatWinsOnSomeDataAndLosesOnOther) {
  const auto mixed = [](const Kernel& /*kernel*/) { return Gains{-0.1, 0.5, 0.5, 0.5, 0.5}; };
  EXPECT_EQ(reason({corpus_, mixed}), "left to tune: it slows short loops");
  EXPECT_TRUE(model_.plan.empty());
}

TEST_F(CalibrationTest, ASmallGainDoesNotBuyMuchLargerCode) {
  SimulatedRig bloating = runner(0.03, 0.03, 0.03);
  EXPECT_EQ(reason(bloating), "kept");
  bloating.growth = 8;
  EXPECT_EQ(reason(bloating), "it gains nothing");
}

TEST_F(CalibrationTest, ASettingThatFailsIsPassedOver) {
  SimulatedRig failing = runner(0.2, 0.2, 0.2);
  failing.failure = "the kernel gave other results";
  EXPECT_EQ(reason(failing), failing.failure);
  EXPECT_FALSE(model_.beats_llvm);
}

TEST_F(CalibrationTest, NothingIsServedUnvalidatedWhenTimeRunsOut) {
  SimulatedRig hurried = runner(0.2, 0.2, 0.2);
  hurried.has_time = false;
  EXPECT_THAT(reason(hurried), HasSubstr("no time"));
  EXPECT_TRUE(model_.plan.empty());
}

TEST(Corpus, IsLargeAndKeepsEachFamilyInOneRole) {
  std::set<std::string> names;
  std::map<std::string_view, KernelRole> roles;
  for (const Kernel& kernel : generate_corpus(kFullCorpusCopies)) {
    EXPECT_TRUE(names.insert(kernel.name).second) << kernel.name;
    EXPECT_EQ(roles.try_emplace(kernel.family, kernel.role).first->second, kernel.role);
  }
  EXPECT_GE(names.size(), 300);
}

TEST(Proposals, FollowTheCatalogue) {
  for (const Proposal& proposal : threshold_proposals()) {
    for (const auto& [key, value] : proposal.plan) EXPECT_NO_THROW(check_override(key, value));
  }
}

}  // namespace
}  // namespace truecost
