#include "daemon/tune/first_candidate.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "daemon/trial/first_look.h"
#include "daemon/tune/counting.h"
#include "daemon/tune/job_project.h"
#include "models/plan/knobs.h"
#include "models/search/comparison.h"
#include "support/error.h"

namespace truecost {
namespace {

// Less is not worth a plan that names every warm function.
constexpr double kLeastGain = 0.01;
// A loss this small may turn into a gain beside the search's settings.
constexpr double kNarrowLoss = -0.03;
// A watched baseline, a few trials, the winner in two layouts, and the build that restores the
// tree.
constexpr double kBuildsForSearch = 6;
// To bring stack frames within their limits.
constexpr int kMostBuilds = 4;

}  // namespace

Survey FirstCandidate::try_on(WorkloadRunner& workload, Survey bare) {
  if (!job_.spec.tune->wants_profile()) return bare;
  job_.begin_phase("profile");
  ProfileOutcome& outcome = outcome_.emplace();
  try {
    improve(workload, bare, outcome);
  } catch (const FileChanged&) {
    throw;
  } catch (const UnreliableBaseline&) {
    throw;
  } catch (const Error& obstacle) {
    job_.require_free_space();
    const std::string reason = job_.secrets.hide(obstacle.what());
    job_.note("going on with no profile: " + reason);
    // What a command printed follows on further lines, and is never stored.
    outcome = {.obstacle = reason.substr(0, reason.find('\n'))};
  }
  job_.begin_phase("baseline");
  return bare;
}

void FirstCandidate::improve(WorkloadRunner& workload, Survey& survey, ProfileOutcome& outcome) {
  fresh_ = count_workload(job_, tree_, workload, survey);
  for (const auto& [unit, project] : enrol_projects(job_, tree_.builder().units()))
    served_[&tree_.builder().units().at(unit->compile())] = served_counts(project, *unit);
  plan_ = survey.plan;
  choose_counts();
  const std::shared_ptr<const Snapshot> snapshot = build(survey);
  outcome.withheld = drop_refused_counts();
  for (const auto& [unit, counts] : fresh_) outcome.functions += counts.size();
  if (outcome.functions == 0) {
    throw Error(
        "counts are not shown to keep the results of any function that ran; see --fp "
        "as-flags-allow");
  }
  if (snapshot->machine_code() == survey.snapshot->machine_code())
    throw Error("the counts change no code");

  auto result = first_look(job_, workload, survey, *snapshot, kLeastGain);
  if (const auto* failure = std::get_if<Failure>(&result))
    throw Error("the build with counts failed a run ({})\n{}", failure->outcome, failure->detail);
  FirstLook& look = std::get<FirstLook>(result);
  machine_code_ = snapshot->machine_code();
  outcome.alone = to_speedup(look.gain, Confirmation::kConfidence);
  outcome.seconds = (job_.spent + job_.elapsed()).count();
  job_.note(fmt::format("with a profile of {} function{}, a first look gives {:.2f}x",
                        outcome.functions, outcome.functions == 1 ? "" : "s", outcome.alone.value));

  Profile profile(*snapshot, {look.run}, workload.weights(), tree_.builder().units());
  if (look.gain.mean < kLeastGain || profile.regions().empty()) {
    Plan without_losers = plan_;
    for (const Region* region : look.slower) {
      if (std::optional<OverrideKey> key = region->copies.front()->place_of(region->symbol)) {
        key->knob = knob::kProfileEnable;
        without_losers[*key] = 0;
      }
    }
    if (without_losers != plan_) second_chances_.push_back(std::move(without_losers));
    if (look.gain.mean > kNarrowLoss) second_chances_.push_back(plan_);
    return;
  }
  // Inlining has moved the time to other functions.
  make_hot(profile);
  survey.snapshot = snapshot;
  survey.profile = std::move(profile);
  survey.runs = {std::move(look.run)};
  survey.build_time = std::max(survey.build_time, build_time_);
  survey.plan = plan_;
  survey.gain += look.gain.mean;
  survey.affords_search =
      job_.spec.tune->max_trials != 1 && job_.time_left() > kBuildsForSearch * build_time_;
  outcome.is_baseline = true;
}

// A function that only another workload ran keeps the counts of that one.
void FirstCandidate::choose_counts() {
  for (auto& [unit, counts] : fresh_) {
    std::set<std::string> ran;
    for (const auto& [key, value] : counts) ran.insert(key.function);
    for (const auto& entry : served_[unit]) {
      if (!ran.contains(entry.first.function)) counts.insert(entry);
    }
    const CountsChoice choice = counts == served_[unit] ? kServedCounts : kFreshCounts;
    unit->set_counts(choice, counts);
    for (const auto& [key, value] : counts) plan_[counts_choice_for(key.unit)] = choice;
  }
}

std::shared_ptr<const Snapshot> FirstCandidate::build(const Survey& survey) {
  for (int builds = 1;; ++builds) {
    Seconds limit = job_.time_left() / 2;
    if (const std::optional<double> growth = job_.spec.tune->max_compile_growth)
      limit = std::min(limit, (1 + *growth) * survey.build_time);
    const Completion done =
        tree_.build({.plan = plan_, .stale = survey.images, .time_limit = limit});
    if (!done.succeeded()) {
      throw Error("the build with counts {}{}", done.describe_ending(),
                  output_tail(without_stack_dump(done)));
    }
    build_time_ = std::max(build_time_, done.wall);
    std::shared_ptr<const Snapshot> snapshot = tree_.take_snapshot(survey.images);
    const Frames& frames = tree_.builder().frames();
    const std::optional<std::string> excess = survey.excess(job_.spec, *snapshot, frames);
    if (!excess) return snapshot;
    if (builds == kMostBuilds || !restrain(frames.overgrown(survey.bare_frames)))
      throw Error("the build with counts is too large: {}", *excess);
  }
}

// First the function takes in no callee's variables, and then it goes without counts.
bool FirstCandidate::restrain(const std::map<std::string, std::string>& overgrown) {
  const Plan before = plan_;
  const bool has_time = job_.time_left() > 2 * kBuildsForSearch * build_time_;
  for (const auto& [symbol, growth] : overgrown) {
    spdlog::info("job {}: with counts, {}", job_.id, growth);
    for (const auto& [unit, counts] : fresh_) {
      std::optional<OverrideKey> key = unit->place_of(symbol);
      if (!key) continue;
      key->knob = knob::kInlineMostLocals;
      plan_[*key] = 0;
      if (!before.contains(*key) && has_time) continue;
      for (const KnobId knob : {KnobId(knob::kProfileEnable), KnobId(knob::kInlineLastCallBonus)}) {
        key->knob = knob;
        plan_[*key] = 0;
      }
    }
  }
  return plan_ != before;
}

unsigned FirstCandidate::drop_refused_counts() {
  std::size_t dropped = 0;
  for (auto& [unit, counts] : fresh_) {
    std::set<std::string> refused;
    for (const UnitLog& log : unit->logs())
      refused.insert(log.refused_counts.begin(), log.refused_counts.end());
    dropped += std::erase_if(
        counts, [&](const auto& entry) { return refused.contains(entry.first.fingerprint); });
  }
  std::erase_if(plan_, [](const auto& entry) { return is_counts_choice(entry.first); });
  choose_counts();
  return dropped;
}

}  // namespace truecost
