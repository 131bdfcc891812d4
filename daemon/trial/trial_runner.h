// The real lab: builds plans in the user's tree, runs them under the counters, and stores every
// trial and run.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "daemon/context/job_context.h"
#include "daemon/profile/program.h"
#include "daemon/trial/build_tree.h"
#include "daemon/trial/trial_builder.h"
#include "daemon/trial/workload_runner.h"
#include "models/search/lab.h"

namespace truecost {

class TrialRunner : public Lab {
 public:
  /// Builds, profiles and times the baseline. Throws Error when it cannot be tuned.
  TrialRunner(JobContext& job, BuildTree& tree);

  [[nodiscard]] std::size_t function_of(std::size_t region) const override {
    return builds_.parts().function_of(region);
  }
  void prepare(const std::vector<Plan>& plans) override { builds_.prepare(plans, has_parts()); }
  BuildPtr build(const Plan& plan) override { return builds_.make(plan, has_parts()); }
  BuildPtr build_watched(const Plan& plan) override { return builds_.make(plan, /*watched=*/true); }
  std::vector<std::vector<Offer>> offers(const Build& watched) override;
  std::vector<Codes> preview(const std::vector<Plan>& plans) override {
    return builds_.preview(plans);
  }
  [[nodiscard]] std::size_t width() const override { return builds_.width(); }
  std::optional<Costs> run(const Build& build) override;
  std::vector<BlockCosts> run_blocks(const std::vector<Block>& blocks) override;
  [[nodiscard]] bool runs_together() const override { return isolates() && at_once_; }
  [[nodiscard]] std::size_t lanes() const override { return isolates() ? lanes_.size() : 1; }
  bool passes_checks(const Build& build) override;
  /// Less the build that restores the tree.
  [[nodiscard]] Seconds time_left() const override;
  [[nodiscard]] Seconds typical_build() const override { return builds_.typical_time(); }
  [[nodiscard]] Seconds full_build() const override { return builds_.full_time(); }
  [[nodiscard]] Seconds typical_run() const override;
  void announce_best(const Plan& plan, double speedup) override;

  /// Keeps so much out of time_left().
  void set_aside(Seconds time) { set_aside_ = time; }
  /// From now on runs cost what they cost the user, and only their totals are known.
  void stop_sampling() { sampling_ = false; }

  /// The build as a watched one with samples, made again if it is not. That is no trial. Null if it
  /// goes wrong.
  BuildPtr with_samples(const BuildPtr& build);

  /// Watched.
  [[nodiscard]] const BuildPtr& baseline() const { return builds_.baseline(); }
  /// The bare compiler's own build, with no debug information added.
  [[nodiscard]] const BuildPtr& bare() const { return bare_; }
  [[nodiscard]] const std::vector<Costs>& baseline_runs() const { return baseline_runs_; }
  /// Of the baseline, made at once; none where builds run one at a time.
  [[nodiscard]] const std::vector<Costs>& twin_runs() const { return twin_runs_; }
  [[nodiscard]] const Profile& profile() const { return survey_.profile; }
  [[nodiscard]] const WorkloadRunner& runner() const { return runner_; }
  /// In the metric, what Costs call 1.
  [[nodiscard]] double unit_cost() const;
  /// In the metric, the baseline's usual cost.
  [[nodiscard]] double baseline_cost() const;
  [[nodiscard]] unsigned trials() const { return trial_codes_.size(); }
  /// The machine code of each.
  [[nodiscard]] const std::set<std::uint64_t>& trial_codes() const { return trial_codes_; }
  /// Counts those from before an interruption.
  void add_earlier_trials(const std::set<std::uint64_t>& codes) {
    trial_codes_.insert(codes.begin(), codes.end());
  }
  [[nodiscard]] const std::vector<v1::Step>& steps() const { return steps_; }
  [[nodiscard]] TrialBuilder& builds() { return builds_; }
  /// The wall time of every run of the workload, in seconds.
  [[nodiscard]] const std::vector<double>& run_times() const { return run_times_; }
  /// Lanes that ran side by side count once.
  [[nodiscard]] Seconds time_in_runs() const { return time_in_runs_; }

 private:
  /// Where one block runs.
  struct Lane {
    Node* node = nullptr;
    /// One core, or none for the whole node.
    std::vector<unsigned> cpus;
  };

  [[nodiscard]] bool isolates() const { return !lanes_.empty() && sampling_; }
  void install(const Build& build) const;
  /// Then every trial is watched, since only its line tables can tell them apart.
  [[nodiscard]] bool has_parts() const { return builds_.parts().size() > 0; }
  void require_executed(const WorkloadRun& run) const;
  void count_trial(const Build& build);
  /// With no lane, it ran in the tree itself.
  Costs record(const Program& program, const WorkloadRun& run, const Lane* lane = nullptr);
  std::optional<std::vector<BlockCosts>> run_isolated(const std::vector<Block>& blocks);
  void measure_baseline();
  /// Has builds run at once from now on, if the workload allows it and is not distorted by it; or
  /// else in turn, on several nodes at once.
  void find_lanes();
  [[nodiscard]] std::size_t affordable_cores() const;
  bool bears_company(std::size_t cores);

  JobContext& job_;
  BuildTree& tree_;
  WorkloadRunner runner_;
  Survey survey_;
  TrialBuilder builds_;
  BuildPtr bare_;
  std::vector<Costs> baseline_runs_;
  std::vector<Costs> twin_runs_;
  bool sampling_ = true;
  /// None where builds run one at a time, in the tree itself.
  std::vector<Lane> lanes_;
  bool at_once_ = false;
  std::set<std::uint64_t> trial_codes_;
  std::set<std::int64_t> measured_;
  std::vector<double> run_times_;
  Seconds time_in_runs_{};
  Seconds set_aside_{};
  std::vector<v1::Step> steps_;
};

}  // namespace truecost
