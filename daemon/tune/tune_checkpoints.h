// Stores a search as it goes, and gives back what was stored before an interruption.
#pragma once

#include "daemon/trial/trial_runner.h"
#include "models/search/search.h"

namespace truecost {

class TuneCheckpoints {
 public:
  /// Cuts the job's budget to what is left of it.
  TuneCheckpoints(JobContext& job, const BuildTree& tree);

  [[nodiscard]] Plan best() const;
  /// Has the search go on where it was, and save its progress. All three must outlive the search.
  void connect(TrialRunner& bench, Experience& experience, const ExperienceKey& key,
               SearchOptions& options);
  /// All the work so far, also that from before an interruption.
  void describe_work(TrialRunner& bench, auto& message) const {
    message.set_builds(earlier_.builds() + bench.builds().count());
    message.set_build_seconds(earlier_.build_seconds() + tree_.build_time().count());
    message.set_run_seconds(earlier_.run_seconds() + bench.time_in_runs().count());
    *message.mutable_steps() = earlier_.steps();
    message.mutable_steps()->Add(bench.steps().begin(), bench.steps().end());
    *message.mutable_findings() = earlier_.findings();
    const auto& findings = bench.builds().findings();
    message.mutable_findings()->Add(findings.begin(), findings.end());
  }

 private:
  [[nodiscard]] v1::TuneCheckpoint checkpoint_of(TrialRunner& bench,
                                                 const Standing& standing) const;

  JobContext& job_;
  const BuildTree& tree_;
  v1::TuneCheckpoint earlier_;
  std::size_t attempts_saved_ = 0;
};

}  // namespace truecost
