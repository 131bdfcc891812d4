// What a tuning and a sweep both start from: the surveyed program, and the means to try plans on
// it.
#pragma once

#include <cmath>

#include "daemon/trial/trial_runner.h"
#include "support/demangle.h"

namespace truecost {

class Trials : public ProgressTracker {
 public:
  /// Builds, profiles and times the baseline. Throws Error when it cannot be tuned. `improve` may
  /// put a better build in the place of the bare one.
  Trials(JobContext& job, BuildTree& tree,
         const std::function<Survey(WorkloadRunner&, Survey)>& improve = {})
      : workload(job),
        survey(improve ? improve(workload, tree.survey(workload)) : tree.survey(workload)),
        builder(job, tree, survey),
        runner(job, workload, survey, builder),
        job_(job),
        tree_(tree) {}

  /// Less the build that restores the tree, and what is set aside.
  [[nodiscard]] Seconds time_left() const override {
    return job_.time_left() - set_aside - (1.3 * builder.full_build());
  }
  void announce_best(const Plan& plan, double speedup) override {
    speedup *= std::exp(start_gain);
    job_.progress.best_speedup = speedup;
    steps.push_back({runner.trials(), (job_.spent + job_.elapsed()).count(), speedup,
                     without_counts(tree_.builder().bind(plan))});
  }
  void announce_trial(const Plan& settings) override {
    const OverrideKey& key = settings.begin()->first;
    const std::string name = demangle(key.function);
    job_.progress.trying =
        fmt::format("{} in {}", kind_of_change(key.knob),
                    name.empty() ? key.unit : name.substr(0, name.find_first_of("(<", 1)));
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
  /// Of the counts that the search starts from, if they are not yet served.
  double start_gain = 0;
  std::vector<Step> steps;

 private:
  JobContext& job_;
  BuildTree& tree_;
};

}  // namespace truecost
