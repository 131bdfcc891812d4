// Turns a job's plans into programs, in the cheapest way that is known to give the same code as the
// user's own build, and keeps the record of each.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "daemon/build/ahead_compiler.h"
#include "daemon/patch/paused_compiles.h"
#include "daemon/profile/loop_regions.h"
#include "daemon/profile/program.h"
#include "daemon/trial/build_tree.h"
#include "models/search/environment.h"

namespace truecost {

class TrialBuilder : public Builder {
 public:
  /// Builds the watched baseline. Throws Error when that fails.
  TrialBuilder(JobContext& job, BuildTree& tree, const Survey& survey);

  BuildPtr build(const Plan& plan, BuildKind kind) override;
  void prepare(const std::vector<Plan>& plans) override { prepare(plans, watches_all()); }
  void prepare(const std::vector<Plan>& plans, bool watched);
  /// Only for trials that are known to give the code of an ordinary build.
  void prepare_shifted(const std::vector<Plan>& plans);
  std::vector<Codes> preview(const std::vector<Plan>& plans) override;
  std::vector<std::vector<Offer>> offers(const Build& watched) override;
  [[nodiscard]] std::size_t function_of(std::size_t region) const override {
    return loops_.function_of(region);
  }
  /// Before the first build of it. The job's limits are for what it adds to that plan.
  void set_served_plan(Plan plan) { served_plan_ = std::move(plan); }
  /// Records a trial that went wrong.
  void reject(std::int64_t trial, const Plan& plan, const Failure& failure);

  /// For all later watched builds; see kMilestonesVariable.
  void set_milestones(const std::string& milestones);
  /// Sets them, and builds the baseline again. Throws Error when that fails.
  BuildPtr build_with_milestones(const std::string& milestones);
  /// That build is the baseline from now on.
  void keep_milestones(BuildPtr baseline);
  [[nodiscard]] bool has_milestones() const { return has_milestones_; }
  /// Milestones aside, the baseline is exactly the code of an ordinary build.
  [[nodiscard]] bool reproduces_ordinary_build() const { return reproduces_ordinary_build_; }

  /// Why the hot compiles cannot be paused, if they cannot.
  [[nodiscard]] std::optional<std::string> obstacle_to_patching() const;
  std::unique_ptr<PausedCompiles> pause(const Plan& plan);
  /// One compile then serves both the next watched build of the plan, and pause().
  void compile_and_pause(const Plan& plan, Seconds time_limit);
  [[nodiscard]] bool has_paused(const Plan& plan) const {
    return paused_early_ && paused_early_->plan() == plan;
  }
  /// Makes a trial of a program that was linked with patches. Null when it breaks a limit.
  BuildPtr admit(std::shared_ptr<Program> program, Program::Logs logs,
                 const std::vector<Frames::Patched>& patches, Seconds time);
  /// Of the patched programs that have failed since the last call. Those are no findings.
  std::vector<Plan> take_doubtful_plans() { return std::exchange(doubtful_plans_, {}); }
  /// Of all regions but the whole program.
  [[nodiscard]] Codes codes_of(const Program::Logs& logs, const Plan& plan) const;
  [[nodiscard]] Seconds compile_time_limit() const { return time_limit(ahead_time_); }

  [[nodiscard]] const Plan& served_plan() const { return served_plan_; }
  [[nodiscard]] const BuildPtr& baseline() const { return baseline_; }
  [[nodiscard]] const LoopRegions& loops() const { return loops_; }
  [[nodiscard]] std::size_t width() const override { return compiles_ahead_ ? cores() : 1; }
  /// How many compiles can run at once.
  [[nodiscard]] std::size_t cores() const { return ahead_.width(); }
  [[nodiscard]] Seconds typical_build() const override;
  // The baseline's also certifies all that may be offered, and the survey's compiles cold files.
  [[nodiscard]] Seconds full_build() const override {
    return std::min(full_time_, survey_.build_time) + added_by_best_;
  }
  /// The best plan so far takes so much longer to compile than the baseline.
  [[nodiscard]] Seconds added_by_best() const { return added_by_best_; }
  void note_slower_best(Seconds added) { added_by_best_ = std::max(added_by_best_, added); }
  [[nodiscard]] unsigned count() const { return count_; }
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

 private:
  struct Prepared {
    /// Its part of the time that its batch took.
    Seconds time{};
    Seconds time_limit{};
    std::optional<Completion> failure;
  };

  [[nodiscard]] const std::vector<Region>& regions() const { return survey_.profile.regions(); }
  /// Only line tables tell loop nests apart, and only watched builds have milestones.
  [[nodiscard]] bool watches_all() const { return loops_.size() > 0 || has_milestones_; }
  BuildPtr make(const Plan& plan, BuildKind kind);
  void build_baseline();
  /// It is not watched, so nothing can be searched from it.
  void adopt_surveyed_build();
  void find_loop_regions(Program& baseline);
  void try_previews();
  [[nodiscard]] Seconds time_limit(Seconds usual, bool limited = true) const;
  /// Null, with the trial's outcome set, where it breaks a limit on size.
  [[nodiscard]] BuildPtr within_limits(std::shared_ptr<Program> program,
                                       const Frames& frames) const;
  void record_failure(std::int64_t trial, const Plan& plan, const Completion& done, Seconds limit);
  void name_codes(Program& program, const Program::Logs& logs);
  void keep_logs(Program& program, Program::Logs logs) const;
  std::shared_ptr<Program> collect(const Plan& plan, bool watched, std::int64_t id);
  void require_linked(const Program& program) const;

  JobContext& job_;
  BuildTree& tree_;
  const Survey& survey_;
  AheadCompiler ahead_;
  bool compiles_ahead_ = true;
  bool has_milestones_ = false;
  bool reproduces_ordinary_build_ = false;
  std::unique_ptr<PausedCompiles> paused_early_;
  unsigned pauses_ = 0;
  std::set<std::int64_t> patched_trials_;
  std::vector<Plan> doubtful_plans_;
  BuildPtr baseline_;
  Plan served_plan_;
  Frames baseline_frames_;
  LoopRegions loops_;
  Seconds full_time_{};
  Seconds added_by_best_{};
  Seconds ahead_time_{};
  std::map<std::pair<Plan, bool>, Prepared> prepared_;
  /// For each region; empty until previews are first asked for.
  std::vector<bool> previewable_;
  /// Names a program's machine code by what a preview can tell of it.
  std::map<std::string, std::string> whole_codes_;
  std::vector<double> times_;
  std::vector<Finding> findings_;
  unsigned count_ = 0;
};

/// The median of the last few.
Seconds recent(const std::vector<double>& seconds);

}  // namespace truecost
