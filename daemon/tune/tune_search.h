// A tuning's search, with what it starts from and what it remembers.
#pragma once

#include "daemon/trial/patching_builder.h"
#include "daemon/tune/served_revision.h"
#include "daemon/tune/tune_checkpoints.h"
#include "models/search/search.h"
#include "models/search/starting_point.h"

namespace truecost {

struct Winner {
  /// By the user's build.
  BuildPtr build;
  /// By region, over the baseline. The last is the whole program's, over the untuned build.
  std::vector<double> gains;
  /// The search found a better plan, which the user's build refused.
  bool lost_one = false;
  /// Of the gains; empty where they are not known.
  std::vector<double> errors;
};

class TuneSearch {
 public:
  /// It adds to `options` what the job and the store say.
  TuneSearch(JobContext& job, BuildTree& tree, Trials& trials, TuneCheckpoints& checkpoints,
             const ServedRevision& served, const StartingPoint& start, SearchOptions options);

  /// Has the starting point's build if nothing beat it.
  Winner run();
  /// After the last winner's confirmation: a better one, if the time that is left brings any.
  std::optional<Winner> resume();
  void describe(TuneResult& result) const;
  [[nodiscard]] bool is_exhausted() const { return search_.is_exhausted(); }

 private:
  Winner winner_of(const BuildPtr& best);

  JobContext& job_;
  Trials& trials_;
  const TuneCheckpoints& checkpoints_;
  const StartingPoint& start_;
  ExperienceKey key_;
  Experience experience_;
  PatchingBuilder builder_;
  Search search_;
  bool found_one_ = false;
  Seconds search_ended_{};
};

}  // namespace truecost
