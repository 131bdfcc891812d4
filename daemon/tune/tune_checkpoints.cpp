#include "daemon/tune/tune_checkpoints.h"

#include <algorithm>
#include <span>
#include "proto/marshal/marshal.h"

namespace truecost {
namespace {

// Of the budget: the baseline and the best plan must be built, run and confirmed anew.
constexpr double kLeastShareOnResuming = 0.25;

}  // namespace

TuneCheckpoints::TuneCheckpoints(JobContext& job, const BuildTree& tree) : job_(job), tree_(tree) {
  const std::vector<std::string> stored = job.store.checkpoints(job.id);
  if (stored.empty()) return;
  earlier_ = from_bytes<TuneCheckpoint>(stored.back());
  job.spent = Seconds(earlier_.spent_seconds);
  job.spent_building = Seconds(earlier_.build_seconds);
  job.spec.budget_seconds =
      std::max(job.budget() - job.spent, kLeastShareOnResuming * job.budget()).count();
  job.progress.trials = earlier_.machine_codes.size();
  job.note(fmt::format("going on after {} trials, with {:.0f} s", earlier_.machine_codes.size(),
                       job.budget().count()));
}

SearchOptions TuneCheckpoints::connected(SearchOptions options, Trials& trials,
                                         Experience& experience, const ExperienceKey& key) {
  options.earlier_trials.insert(earlier_.machine_codes.begin(), earlier_.machine_codes.end());
  trials.runner.add_earlier_trials(earlier_.machine_codes);
  for (const Plan* lead : {&earlier_.best, &earlier_.with_leaders}) {
    if (!lead->empty()) options.leads.push_back(*lead);
  }
  options.leads.erase(std::ranges::unique(options.leads).begin(), options.leads.end());
  for (const TuneCheckpoint::Undecided& tried : earlier_.undecided) {
    experience.add_earlier(
        {.code = tried.code, .setting = tried.setting, .outcome = Outcome::kSlower});
  }
  options.on_progress = [&](const Standing& standing) {
    const std::span<const Attempt> all = experience.new_attempts();
    job_.store.add_attempts(job_.id, key, all.subspan(attempts_saved_),
                            checkpoint_of(trials, standing));
    attempts_saved_ = all.size();
  };
  return options;
}

void TuneCheckpoints::describe_work(const Trials& trials, SearchWork& work) const {
  work = static_cast<const SearchWork&>(earlier_);
  work.builds += trials.builder.count();
  work.build_seconds += tree_.build_time().count();
  work.run_seconds += trials.runner.time_in_runs().count();
  std::ranges::copy(trials.steps, std::back_inserter(work.steps));
  std::ranges::copy(trials.builder.findings(), std::back_inserter(work.findings));
}

TuneCheckpoint TuneCheckpoints::checkpoint_of(Trials& trials, const Standing& standing) const {
  TuneCheckpoint checkpoint;
  checkpoint.spent_seconds = (job_.spent + job_.elapsed()).count();
  checkpoint.best = standing.best;
  checkpoint.with_leaders = standing.with_leaders;
  checkpoint.undecided = earlier_.undecided;
  for (const Attempt& attempt : standing.undecided)
    checkpoint.undecided.push_back({attempt.code, attempt.setting});
  checkpoint.machine_codes = trials.runner.trial_codes();
  describe_work(trials, checkpoint);
  return checkpoint;
}

}  // namespace truecost
