// Stores a search as it goes, and gives back what was stored before an interruption.
#pragma once

#include "daemon/jobs/workbench.h"
#include "models/search/search.h"

namespace truecost {

class TuneCheckpoints {
 public:
  /// Cuts the job's budget to what is left of it.
  explicit TuneCheckpoints(JobContext& job);

  [[nodiscard]] Plan best() const;
  /// Has the search go on where it was, and save its progress. All three must outlive the search.
  void connect(Workbench& bench, Experience& experience, const ExperienceKey& key,
               SearchOptions& options);
  /// The earlier ones too.
  void add_steps_and_findings(Workbench& bench, auto& message) const {
    *message.mutable_steps() = earlier_.steps();
    message.mutable_steps()->Add(bench.steps().begin(), bench.steps().end());
    *message.mutable_findings() = earlier_.findings();
    const auto& findings = bench.builds().findings();
    message.mutable_findings()->Add(findings.begin(), findings.end());
  }

 private:
  [[nodiscard]] v1::TuneCheckpoint checkpoint_of(Workbench& bench, const Standing& standing) const;

  JobContext& job_;
  v1::TuneCheckpoint earlier_;
  std::size_t attempts_saved_ = 0;
};

}  // namespace truecost
