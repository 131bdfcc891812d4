// The user's build tree during a job: brings it to the bare build, and at the end back to an
// ordinary one.
#pragma once

#include <memory>
#include <optional>

#include "daemon/build/snapshot.h"
#include "daemon/build/tree_guard.h"
#include "daemon/build/trial_code.h"
#include "daemon/build/user_build.h"
#include "daemon/context/job_context.h"
#include "daemon/profile/profile.h"
#include "daemon/trial/workload_runner.h"

namespace truecost {

/// The build that trials start from, and what its first runs showed.
struct Survey {
  std::shared_ptr<const Snapshot> snapshot;
  Profile profile;
  std::vector<WorkloadRun> runs;
  /// The programs and libraries that hold hot code, and are swapped between runs.
  Paths images;
  Seconds build_time{};

  /// What the limits on size are taken from.
  std::shared_ptr<const Snapshot> bare;
  Frames bare_frames;
  /// Empty where trials start from the bare build; otherwise it chooses counts, or joins Rust
  /// crates.
  Plan plan;
  /// Of that plan, as a logarithm.
  double gain = 0;
  /// False where the time that is left will only confirm that plan.
  bool affords_search = true;

  [[nodiscard]] Seconds run_time() const;
  /// Why a build is too large, if it is.
  [[nodiscard]] std::optional<std::string> excess(const JobSpec& spec, const Snapshot& build,
                                                  const Frames& frames) const;
};

/// Has the compiles of its regions watch them.
void make_hot(const Profile& profile);

class BuildTree {
 public:
  explicit BuildTree(JobContext& job);

  /// Builds and runs the program with no plan, rebuilding what was up to date where that hides
  /// hot code. Throws Error, with the remedy, when there is nothing that can be tuned.
  Survey survey(WorkloadRunner& runner);
  Completion build(BuildRequest request);
  /// Calls `compile` as a build: counts its time, and throws Cancelled or FileChanged.
  auto timed(const auto& compile) {
    job_.checkpoint();
    const Seconds started = job_.elapsed();
    if constexpr (std::is_void_v<decltype(compile())>) {
      compile();
      end_timed(started);
    } else {
      auto result = compile();
      end_timed(started);
      return result;
    }
  }
  /// A build of the baseline, which may take what is left of the budget. Throws Error if it fails.
  Seconds build_baseline(bool watched, const Paths& stale, const Plan& plan = {});
  std::shared_ptr<const Snapshot> take_snapshot(const Paths& images);
  /// So that its code is known wherever a run may leave it.
  void note_trial(const Snapshot& snapshot);

  /// Leaves the tree, and whatever the build installs, as the user's own build command makes it,
  /// with the plans that are served. False where that build fails, and the tree is left untuned.
  bool restore();
  [[nodiscard]] bool is_restored() const { return restored_; }

  [[nodiscard]] UserBuild& builder() { return builder_; }
  [[nodiscard]] Seconds build_time() const { return build_time_; }

 private:
  void end_timed(Seconds started);
  /// The files that the run mapped and that the build makes, or may make.
  [[nodiscard]] Paths built_images(const WorkloadRun& run) const;
  /// By this job. A date alone may be one of the future, or the one that a copy has kept.
  [[nodiscard]] bool was_built(const std::filesystem::path& file) const;
  [[nodiscard]] Paths hidden_work(const Survey& survey);
  /// Has later builds put the symbols back that they strip. Returns whether they strip any.
  bool undo_stripping(const Survey& survey);
  void put_back_symbols() const;
  Survey look(const WorkloadRun& run, const WorkloadRunner& runner);
  /// Those whose plans an ordinary build may get.
  std::set<std::string> projects_served();
  void put_back_bare_build();
  /// Replaces each that holds a trial's code by the untuned program of its name, or else removes
  /// it.
  void put_away_trials(const Paths& files);

  JobContext& job_;
  UserBuild builder_;
  TreeGuard guard_;
  std::filesystem::file_time_type started_;
  /// All that the job may have changed.
  Paths images_;
  /// What the build copies them from, as setuptools and installs do.
  Paths originals_;
  Paths stripped_;
  std::shared_ptr<const Snapshot> bare_;
  TrialCode trial_code_;
  Seconds build_time_{};
  Seconds longest_build_{};
  int snapshots_ = 0;
  bool restored_ = false;
};

}  // namespace truecost
