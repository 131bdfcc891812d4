// What a tuning and a sweep both start from: the surveyed program, and the means to try plans on
// it.
#pragma once

#include "daemon/trial/trial_runner.h"

namespace truecost {

class Trials : public ProgressTracker {
 public:
  /// Builds, profiles and times the baseline. Throws Error when it cannot be tuned.
  Trials(JobContext& job, BuildTree& tree)
      : workload(job),
        survey(tree.survey(workload)),
        builder(job, tree, survey),
        runner(job, workload, survey, builder),
        job_(job),
        tree_(tree) {}

  /// Less the build that restores the tree, and what is set aside.
  [[nodiscard]] Seconds time_left() const override {
    return job_.time_left() - set_aside - (1.3 * builder.full_build());
  }
  void announce_best(const Plan& plan, double speedup) override {
    job_.progress.best_speedup = speedup;
    steps.push_back({runner.trials(), (job_.spent + job_.elapsed()).count(), speedup,
                     tree_.builder().bind(plan)});
  }

  [[nodiscard]] SearchEnvironment environment() { return {builder, runner, *this}; }
  [[nodiscard]] const std::vector<Region>& regions() const { return survey.profile.regions(); }
  /// Watched.
  [[nodiscard]] const Program& baseline() const { return as_program(*builder.baseline()); }

  WorkloadRunner workload;
  Survey survey;
  TrialBuilder builder;
  TrialRunner runner;
  Seconds set_aside{};
  std::vector<Step> steps;

 private:
  JobContext& job_;
  BuildTree& tree_;
};

}  // namespace truecost
