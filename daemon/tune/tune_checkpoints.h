// Stores a search as it goes, and gives back what was stored before an interruption.
#pragma once

#include "daemon/trial/trials.h"
#include "models/search/search.h"

namespace truecost {

class TuneCheckpoints {
 public:
  /// Cuts the job's budget to what is left of it.
  TuneCheckpoints(JobContext& job, const BuildTree& tree);

  [[nodiscard]] const Plan& best() const { return earlier_.best; }
  /// Has the search go on where it was, and save its progress. All three must outlive the search.
  SearchOptions connected(SearchOptions options, Trials& trials, Experience& experience,
                          const ExperienceKey& key);
  /// All the work so far, also that from before an interruption.
  void describe_work(const Trials& trials, SearchWork& work) const;

 private:
  [[nodiscard]] TuneCheckpoint checkpoint_of(Trials& trials, const Standing& standing) const;

  JobContext& job_;
  const BuildTree& tree_;
  TuneCheckpoint earlier_;
  std::size_t attempts_saved_ = 0;
};

}  // namespace truecost
