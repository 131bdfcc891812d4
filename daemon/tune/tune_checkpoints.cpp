#include "daemon/tune/tune_checkpoints.h"

#include <algorithm>
#include <span>

#include "proto/marshal/plan_messages.h"

namespace truecost {
namespace {

// Of the budget: the baseline and the best plan must be built, run and confirmed anew.
constexpr double kLeastShareOnResuming = 0.25;

}  // namespace

TuneCheckpoints::TuneCheckpoints(JobContext& job, const BuildTree& tree) : job_(job), tree_(tree) {
  const std::vector<std::string> stored = job.store.checkpoints(job.id);
  if (stored.empty() || !earlier_.ParseFromString(stored.back())) return;
  job.spent = Seconds(earlier_.spent_seconds());
  job.spent_building = Seconds(earlier_.build_seconds());
  job.spec.set_budget_seconds(
      std::max(job.budget() - job.spent, kLeastShareOnResuming * job.budget()).count());
  job.progress.set_trials(earlier_.machine_codes_size());
  job.note(fmt::format("going on after {} trials, with {:.0f} s", earlier_.machine_codes_size(),
                       job.budget().count()));
}

Plan TuneCheckpoints::best() const {
  return earlier_.has_best() ? from_message(earlier_.best()) : Plan();
}

void TuneCheckpoints::connect(TrialRunner& bench, Experience& experience, const ExperienceKey& key,
                              SearchOptions& options) {
  options.earlier_trials = {earlier_.machine_codes().begin(), earlier_.machine_codes().end()};
  bench.add_earlier_trials(options.earlier_trials);
  for (const v1::Plan* lead : {&earlier_.best(), &earlier_.with_leaders()}) {
    if (!lead->overrides().empty()) options.leads.push_back(from_message(*lead));
  }
  options.leads.erase(std::ranges::unique(options.leads).begin(), options.leads.end());
  for (const v1::TuneCheckpoint::Undecided& tried : earlier_.undecided()) {
    experience.add_earlier(
        {.code = tried.code(), .setting = tried.setting(), .outcome = Outcome::kSlower});
  }
  options.on_progress = [&](const Standing& standing) {
    const std::span<const Attempt> all = experience.new_attempts();
    job_.store.add_attempts(job_.id, key, all.subspan(attempts_saved_),
                            checkpoint_of(bench, standing));
    attempts_saved_ = all.size();
  };
}

v1::TuneCheckpoint TuneCheckpoints::checkpoint_of(TrialRunner& bench,
                                                  const Standing& standing) const {
  v1::TuneCheckpoint checkpoint;
  checkpoint.set_spent_seconds((job_.spent + job_.elapsed()).count());
  *checkpoint.mutable_best() = to_message(standing.best);
  *checkpoint.mutable_with_leaders() = to_message(standing.with_leaders);
  *checkpoint.mutable_undecided() = earlier_.undecided();
  for (const Attempt& attempt : standing.undecided) {
    v1::TuneCheckpoint::Undecided& tried = *checkpoint.add_undecided();
    tried.set_code(attempt.code);
    tried.set_setting(attempt.setting);
  }
  checkpoint.mutable_machine_codes()->Add(bench.trial_codes().begin(), bench.trial_codes().end());
  describe_work(bench, checkpoint);
  return checkpoint;
}

}  // namespace truecost
