// Runs builds under the counters, in the tree itself or isolated from each other, and stores every
// run.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "daemon/context/job_context.h"
#include "daemon/profile/program.h"
#include "daemon/trial/build_tree.h"
#include "daemon/trial/trial_builder.h"
#include "daemon/trial/workload_runner.h"
#include "models/search/environment.h"

namespace truecost {

enum class RunPurpose : std::uint8_t {
  /// Whole runs, sampled.
  kProfiling,
  /// Sampled, and ended early if they are long.
  kScreening,
  /// They cost what they cost the user, and only their totals are known.
  kConfirming
};

class TrialRunner : public Runner {
 public:
  /// Times the baseline. Throws Error when it does not run reliably.
  TrialRunner(JobContext& job, WorkloadRunner& workload, const Survey& survey,
              TrialBuilder& builds);

  std::optional<Costs> run(const Build& build) override;
  std::vector<BlockCosts> run_blocks(const std::vector<Block>& blocks) override;
  [[nodiscard]] bool runs_together() const override { return isolates() && lanes_.front().at_once; }
  [[nodiscard]] std::size_t lanes() const override { return isolates() ? lanes_.size() : 1; }
  bool passes_checks(const Build& build) override;
  [[nodiscard]] Seconds typical_run() const override;
  [[nodiscard]] Seconds whole_run() const override;

  void use_for(RunPurpose purpose) { purpose_ = purpose; }
  /// A few, while screening a workload that is shortened.
  std::vector<Costs> short_runs_of(const Build& build);

  /// The build as a watched one with samples, made again if it is not. That is no trial. Null if it
  /// goes wrong.
  BuildPtr with_samples(const BuildPtr& build);

  /// The bare compiler's own build, with no debug information added.
  [[nodiscard]] const BuildPtr& bare() const { return bare_; }
  [[nodiscard]] const std::vector<Costs>& baseline_runs() const { return baseline_runs_; }
  /// Of the baseline, made at once; none where builds run one at a time.
  [[nodiscard]] const std::vector<Costs>& twin_runs() const { return twin_runs_; }
  /// In the metric, what Costs call 1.
  [[nodiscard]] double unit_cost() const;
  /// In the metric, the bare build's usual cost.
  [[nodiscard]] double baseline_cost() const;
  [[nodiscard]] unsigned trials() const { return trial_codes_.size(); }
  /// The machine code of each.
  [[nodiscard]] const std::set<std::uint64_t>& trial_codes() const { return trial_codes_; }
  /// Counts those from before an interruption.
  void add_earlier_trials(const std::set<std::uint64_t>& codes) {
    trial_codes_.insert(codes.begin(), codes.end());
  }
  /// The wall time of every whole run of the workload, in seconds.
  [[nodiscard]] const std::vector<double>& run_times() const { return run_times_; }
  /// Lanes that ran side by side count once.
  [[nodiscard]] Seconds time_in_runs() const { return time_in_runs_; }

 private:
  /// Where one block runs.
  struct Lane {
    Node* node = nullptr;
    /// One core, or none for the whole node.
    std::vector<unsigned> cpus;
    /// Its builds run at the same time.
    bool at_once = false;
  };

  [[nodiscard]] bool is_sampling() const { return purpose_ != RunPurpose::kConfirming; }
  [[nodiscard]] bool runs_short() const {
    return purpose_ == RunPurpose::kScreening && runner_.is_shortened();
  }
  [[nodiscard]] bool isolates() const {
    return !lanes_.empty() && (runner_.is_shortened() ? runs_short() : is_sampling());
  }
  std::optional<Costs> run_whole(const Build& build);
  void install(const Build& build) const;
  void require_executed(const WorkloadRun& run) const;
  void count_trial(const Build& build);
  /// With no lane, it ran in the tree itself.
  Costs record(const Program& program, const WorkloadRun& run, const Lane* lane = nullptr);
  std::optional<std::vector<BlockCosts>> run_isolated(const std::vector<Block>& blocks,
                                                      const std::vector<Lane>& lanes);
  /// So many, and more if they are cheap.
  std::vector<Costs> runs_of(const Build& build, std::size_t fewest);
  /// Has builds run at once from now on, if the workload allows it and is not distorted by it; or
  /// else in turn, on several nodes at once.
  void find_lanes();
  /// Likewise at once only. Leaves the obstacle, if there is one.
  bool find_cores();
  [[nodiscard]] std::size_t affordable_cores() const;
  bool bears_company(std::size_t cores, double cost_alone);
  void note_obstacle() const;

  JobContext& job_;
  WorkloadRunner& runner_;
  const Survey& survey_;
  TrialBuilder& builds_;
  BuildPtr bare_;
  std::vector<Costs> baseline_runs_;
  std::vector<Costs> twin_runs_;
  RunPurpose purpose_ = RunPurpose::kProfiling;
  /// None where builds run one at a time, in the tree itself.
  std::vector<Lane> lanes_;
  /// What last kept builds from running at once, as a clause.
  std::string obstacle_;
  std::set<std::uint64_t> trial_codes_;
  /// The candidates that have had their second chance. What is served already gets one each time.
  std::set<std::uint64_t> failed_once_;
  std::set<std::int64_t> measured_;
  std::vector<double> run_times_;
  std::vector<double> short_run_times_;
  Seconds time_in_runs_{};
};

}  // namespace truecost
