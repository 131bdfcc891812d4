// A tuning, from top to bottom: survey, try the profile, measure what is served, search, confirm,
// publish.
#include "daemon/tune/tune_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "daemon/trial/explanation.h"
#include "daemon/tune/first_candidate.h"
#include "daemon/tune/job_project.h"
#include "daemon/tune/served_code.h"
#include "daemon/tune/served_revision.h"
#include "daemon/tune/tune_checkpoints.h"
#include "daemon/tune/tune_notes.h"
#include "daemon/tune/tune_search.h"
#include "models/plan/knobs.h"
#include "models/search/comparison.h"
#include "models/search/final_test.h"
#include "models/search/starting_point.h"
#include "support/error.h"
#include "support/printable.h"

namespace truecost {
namespace {

// Of the budget, for the served plan and for the cost model: to time each before the search, and
// again to beat one more rival after it.
constexpr double kShareForRival = 0.08;

bool has_model(const FunctionLog& log) {
  return std::ranges::any_of(
      log.offers, [](const Offer& offer) { return offer.key.knob == knob::kModelEnable; });
}

class Tuning {
 public:
  /// Surveys the untuned program, and tries it with counts.
  Tuning(JobContext& job, BuildTree& tree, TuneCheckpoints& checkpoints)
      : job_(job),
        tree_(tree),
        checkpoints_(checkpoints),
        first_(job, tree),
        trials_(job, tree, std::bind_front(&FirstCandidate::try_on, &first_)),
        served_(enrol_projects(job, tree.builder().units()), tree.builder().units(),
                trials_.regions(), trials_.baseline().logs) {}

  void run();

 private:
  std::optional<Speedup> gain_without_model();
  void measure_served_plan();
  /// Sets the starting point, and returns what else the search is to know of it.
  SearchOptions choose_start();
  /// The winner, and the build of it that was confirmed, if one was.
  std::pair<Winner, BuildPtr> search_and_confirm();
  /// The build that was confirmed; null if none was.
  BuildPtr confirm(const Winner& winner);
  void publish(const BuildPtr& confirmed);
  void explain(const BuildPtr& served);
  void check_ordinary_build(const BuildPtr& confirmed);

  [[nodiscard]] Plan held_plan() const { return held_.build ? held_.build->plan : Plan(); }
  [[nodiscard]] double min_gain() const { return std::log1p(job_.spec.tune->min_gain); }
  /// Trials have been seen to give exactly the code of an ordinary build.
  [[nodiscard]] bool is_reproducible() const {
    return job_.watched.vouches_for_builds() && trials_.builder.reproduces_ordinary_build();
  }

  JobContext& job_;
  BuildTree& tree_;
  TuneCheckpoints& checkpoints_;
  FirstCandidate first_;
  Trials trials_;
  ServedRevision served_;
  std::mt19937_64 random_{~job_.spec.seed};
  /// Null unless a cost model changes the hot files.
  BuildPtr without_model_;
  /// The served plan as far as it holds; it has no build where none does.
  StartingPoint held_;
  /// That or the baseline, whichever is faster.
  StartingPoint start_;
  TuneResult result_;
  /// The search had nothing left to try.
  bool exhausted_ = false;
};

void Tuning::run() {
  result_.compiler = job_.record.compiler;
  result_.speedup = to_speedup({}, Confirmation::kConfidence);
  const std::optional<Speedup> model_hurts = gain_without_model();
  measure_served_plan();

  auto [winner, confirmed] = search_and_confirm();
  result_.accepted = confirmed != nullptr;
  describe_functions(trials_, winner, result_);
  if (!confirmed && model_hurts && !held_.build) {
    result_.speedup = *model_hurts;
    result_.verdict = "the cost model slows this program, so it is kept out of the hot files";
    result_.model->switched_off = result_.accepted = true;
    result_.pair_speedups.clear();
    confirmed = without_model_;
  }
  describe_profile(first_.outcome(), trials_, confirmed.get(), result_);
  if (!confirmed) hint_at_fixed_time(job_, trials_);

  publish(confirmed);
  try {
    explain(!confirmed                    ? trials_.builder.baseline()
            : confirmed == without_model_ ? confirmed
                                          : winner.build);
  } catch (const FileChanged&) {
    job_.warn("a file changed once the result was settled, so the result is not explained");
  }
  *job_.record.tune = result_;
  if (confirmed) check_ordinary_build(confirmed);
}

/// Builds the hot files without the cost model, if they have one, and times the model against that.
std::optional<Speedup> Tuning::gain_without_model() {
  Plan plan;
  for (std::size_t i = 0; i < trials_.regions().size(); ++i) {
    if (std::ranges::none_of(trials_.baseline().logs[i], has_model)) continue;
    for (const CompileUnit* copy : trials_.regions()[i].copies) {
      for (const Source& source : copy->compile().sources) {
        plan[{.layer = Layer::kFile, .unit = source.unit, .knob = knob::kModelEnable}] = 0;
      }
    }
  }
  if (plan.empty()) return std::nullopt;
  without_model_ = trials_.builder.build(plan, BuildKind::kServed);
  if (!without_model_)
    throw Error("the build fails without the cost model; raise --budget, or see `truecost report`");
  if (without_model_->machine_code == trials_.runner.bare()->machine_code) {
    without_model_.reset();
    return std::nullopt;
  }
  Comparison comparison(trials_.runner, trials_.runner.bare(), without_model_, min_gain(), random_);
  if (!comparison.settle(trials_, trials_.time_left() - (kShareForRival * job_.budget()))) {
    throw Error(
        "the program runs differently with and without the cost model; see `truecost report`, "
        "and set TRUECOST_MODEL=off");
  }
  trials_.set_aside += kShareForRival * job_.budget();
  const Speedup alone = inverse(comparison.speedup());
  result_.model = {.alone = alone};
  job_.note(fmt::format("the cost model alone gives {:.3f}x ({:.3f} to {:.3f})", alone.value,
                        alone.low, alone.high));
  return comparison.won() ? std::optional(comparison.speedup()) : std::nullopt;
}

void Tuning::measure_served_plan() {
  if (served_.measured().empty()) return;
  const bool baseline_is_bare = trials_.survey.plan.empty();
  const std::string name = fmt::format("the plan of job {}", fmt::join(served_.jobs(), " and "));
  trials_.builder.set_served_plan(served_.measured());
  const ServedPlan served{trials_.builder.build(served_.measured(), BuildKind::kWatched),
                          [this](const OverrideKey& key, std::size_t region) {
                            return served_.bears_on(key, trials_.builder.function_of(region));
                          }};
  if (!served.build)
    throw Error("the build fails with {}; raise --budget, or see `truecost rollback`", name);
  held_ = starting_point(trials_.environment(),
                         baseline_is_bare ? trials_.builder.baseline() : trials_.runner.bare(),
                         served, min_gain(), kShareForRival * job_.budget(), random_);
  const std::size_t withdrawn = served_.keeping_only(held_plan()).withdrawn.size();
  result_.served = {.jobs = served_.jobs(),
                    .speedup = held_.speedup,
                    .withdrawn = static_cast<unsigned>(withdrawn)};
  const std::string finding =
      held_.speedup.pairs == 0
          ? "fails this job's checks"
          : fmt::format("gives {:.3f}x ({:.3f} to {:.3f})", held_.speedup.value, held_.speedup.low,
                        held_.speedup.high);
  job_.note(fmt::format("{}, which is being served, {}; {}", name, finding,
                        withdrawn == 0 ? "it holds" : "what loses will be withdrawn"));
  if (!held_.build) return;
  trials_.set_aside += kShareForRival * job_.budget();
  // The bare build's time lies in other functions.
  if (!baseline_is_bare) std::fill(held_.gains.begin(), held_.gains.end() - 1, 0);
}

SearchOptions Tuning::choose_start() {
  const Survey& survey = trials_.survey;
  SearchOptions options{.max_trials = job_.spec.tune->max_trials,
                        .suggestions = first_.second_chances()};
  if (!survey.plan.empty() && options.max_trials > 1) --options.max_trials;
  if (const std::optional<std::uint64_t> code = first_.machine_code()) {
    trials_.runner.add_earlier_trials({*code});
    // The search counts every build but the one that it starts from.
    if (survey.plan.empty()) options.earlier_trials = {*code};
  }
  if (held_.build && (survey.plan.empty() || held_.gains.back() + min_gain() >= survey.gain)) {
    start_ = held_;
    options.suggestions.push_back(survey.plan);
    return options;
  }
  const BuildPtr& baseline = trials_.builder.baseline();
  start_ = {baseline, trials_.runner.baseline_runs(), std::vector<double>(baseline->codes.size())};
  if (survey.plan.empty()) return options;
  start_.gains.back() = trials_.start_gain = options.start_gain = survey.gain;
  trials_.steps.push_back({1,
                           first_.outcome() && first_.outcome()->is_baseline
                               ? first_.outcome()->seconds
                               : job_.elapsed().count(),
                           std::exp(survey.gain)});
  job_.progress.best_speedup = std::exp(survey.gain);
  options.suggestions.push_back(with_settings(held_plan(), survey.plan));
  return options;
}

std::pair<Winner, BuildPtr> Tuning::search_and_confirm() {
  SearchOptions options = choose_start();
  describe_gaps(job_, trials_, tree_.builder());
  if (!trials_.survey.affords_search) {
    if (job_.spec.tune->max_trials != 1)
      job_.note(
          "your build is too long for a search on top of the profile; raise --budget for one");
    const Winner winner{start_.build, start_.gains};
    return {winner, confirm(winner)};
  }
  TuneSearch search(job_, tree_, trials_, checkpoints_, served_, start_, std::move(options));
  Winner winner = search.run();
  exhausted_ = search.is_exhausted();
  BuildPtr confirmed = confirm(winner);
  // What the confirmation has not used goes back to the search.
  while (std::optional<Winner> next = search.resume()) {
    TuneResult earlier = result_;
    BuildPtr better = confirm(*next);
    if (confirmed && (!better || result_.speedup.high < earlier.speedup.value)) {
      result_ = std::move(earlier);
      break;
    }
    winner = *std::move(next);
    confirmed = std::move(better);
  }
  search.describe(result_);
  return {std::move(winner), std::move(confirmed)};
}

BuildPtr Tuning::confirm(const Winner& winner) {
  const bool was_tuned = held_.build != nullptr;
  const Plan& plan = winner.build->plan;
  if (winner.lost_one && plan == held_plan()) {
    result_.verdict = "with the best candidate, your build failed or broke a limit";
    return nullptr;
  }
  if (plan == held_plan()) {
    result_.verdict =
        trials_.runner.trials() > 0
            ? (was_tuned ? "no candidate was faster than the plan that is being served"
                         : "no candidate was faster than the untuned build")
        : exhausted_ || trials_.time_left() > job_.budget() / 2
            ? "no setting gave the hot functions other code that could be run"
            : "the budget left no time to run a candidate; raise --budget";
    return nullptr;
  }
  job_.begin_phase("confirm");
  // To explain the winner, which takes a build unless it is watched.
  trials_.set_aside =
      trials_.runner.typical_run() +
      (as_program(*winner.build).logs.empty() ? trials_.builder.full_build() : Seconds());
  trials_.runner.use_for(RunPurpose::kConfirming);

  // Where a file may have changed unseen, all are built anew, so that the change is in each.
  const bool may_be_outdated = !job_.watched.vouches_for_builds();
  const auto& units = tree_.builder().units();
  const bool shares_templates =
      std::ranges::count_if(units, [](const auto& entry) { return entry.second.hot(); }) > 1 &&
      std::ranges::any_of(plan, [](const auto& entry) { return entry.first.unit.empty(); });
  const bool trials_may_differ =
      !is_reproducible() || shares_templates || trials_.builder.has_milestones() ||
      std::ranges::any_of(units, [&](const auto& entry) {
        // The baseline was built before it was known what else is served.
        return entry.second.fingerprints_vary() ||
               (winner.build == trials_.builder.baseline() && entry.second.keeps_overrides());
      });
  const auto as_served = [&](const BuildPtr& build, bool anew) {
    return anew ? trials_.builder.build(build->plan, BuildKind::kServed) : build;
  };
  std::vector<Rival> rivals = {{without_model_ ? "the cost model" : "the untuned build",
                                as_served(trials_.runner.bare(), may_be_outdated),
                                !was_tuned && winner.gains.back() < Confirmation::kLayoutLuck}};
  if (was_tuned)
    rivals.push_back({"the plan that is being served", as_served(held_.build, trials_may_differ),
                      winner.gains.back() - held_.gains.back() < Confirmation::kLayoutLuck});
  if (without_model_) rivals.push_back({"the build without it", without_model_});
  BuildPtr candidate = as_served(winner.build, trials_may_differ);

  std::vector<Plan> shifted = {plan};
  for (const Rival& rival : rivals) {
    if (rival.build && rival.is_close) shifted.push_back(rival.build->plan);
  }
  if (shifted.size() > 1 && !trials_may_differ) trials_.builder.prepare_shifted(shifted);

  FinalTest test = final_test(trials_.environment(), candidate, rivals, job_.record.workload,
                              min_gain(), random_);
  result_.verdict = std::move(test.verdict);
  result_.pair_speedups = std::move(test.pair_speedups);
  if (test.speedups.empty()) return nullptr;
  result_.speedup = test.speedups.front();
  result_.baseline_cost = trials_.runner.unit_cost() * test.usual_cost;
  if (was_tuned) result_.served->improvement = test.speedups[1];
  if (without_model_) result_.model->with_plan = test.speedups.back();
  return test.passed ? candidate : nullptr;
}

void Tuning::publish(const BuildPtr& confirmed) {
  if (confirmed) result_.plan = tree_.builder().bind(confirmed->plan);
  result_.metric = metric_name(trials_.workload.metric());
  result_.trials = trials_.runner.trials();
  // A confirmation's runs tell it better, since they are not slowed by sampling.
  if (result_.baseline_cost == 0) result_.baseline_cost = trials_.runner.baseline_cost();
  if (!confirmed) result_.next_step = next_step(job_, trials_, result_, exhausted_);
  checkpoints_.describe_work(trials_, result_);
  job_.watched.require_unchanged();

  Job done = job_.record;
  done.state = JobState::kDone;
  done.tune = result_;
  PlanChange change =
      confirmed ? served_.replacing_by(confirmed->plan, job_.target(), job_.spec.fp_as_flags_allow)
                : served_.keeping_only(held_plan());
  change.withdrawn.insert(served_.outdated_counts().begin(), served_.outdated_counts().end());
  job_.store.publish(done, change);
  job_.record = std::move(done);
  if (confirmed && served_.outdated() > 0)
    job_.note(fmt::format(
        "the plan takes the place of {} for code that has been edited since",
        served_.outdated() == 1 ? "an override" : fmt::format("{} overrides", served_.outdated())));
  if (!result_.served || (!confirmed && result_.served->withdrawn == 0)) return;
  for (const std::int64_t id : result_.served->jobs) {
    const Job earlier = job_.store.job(id);
    if (!earlier.tune || earlier.workload.runs == job_.record.workload.runs) continue;
    job_.warn(fmt::format(
        "this changes code that job {} tuned for `{}`, which was not run again. To tune for both, "
        "give both with --run; `truecost rollback` brings that plan back",
        id, earlier.workload.timed_runs().front().command));
  }
}

void Tuning::explain(const BuildPtr& served) {
  std::vector<const Plan*> plans = {&result_.plan};
  for (const Finding& finding : result_.findings) plans.push_back(&finding.plan);
  keep_code(job_, tree_.builder(), plans, trials_.survey.plan);
  const BuildPtr after = trials_.runner.with_samples(served);
  if (!after) {
    job_.warn("the winner could not be built again with debug information, so it is not explained");
    return;
  }
  explain_functions(job_, trials_.regions(), trials_.baseline(), as_program(*after), result_);
}

/// The user's build may give other code, as when it sets one of truecost's variables.
void Tuning::check_ordinary_build(const BuildPtr& confirmed) {
  job_.nodes.clear();
  if (!tree_.restore()) return;
  const auto image =
      unconfirmed_image(*as_program(*confirmed).snapshot, *trials_.survey.bare, is_reproducible());
  if (!image) return;
  try {
    job_.watched.require_unchanged();
  } catch (const FileChanged&) {
    // Then that is why it differs.
    return;
  }
  job_.store.roll_back(job_.id);
  TuneResult& result = *job_.record.tune;
  result.accepted = false;
  result.verdict = fmt::format(
      "an ordinary build did not give {} the code that was confirmed, so the plan was rolled back. "
      "See whether the build sets a TRUECOST_ variable of its own",
      printable(image->string()));
  result.plan.clear();
  if (result.served) result.served->withdrawn = 0;
  tree_.restore();
}

}  // namespace

void tune(JobContext& job, BuildTree& tree) {
  TuneCheckpoints checkpoints(job, tree);
  job.progress.best_speedup = 1;
  job.begin_phase("baseline");
  Tuning(job, tree, checkpoints).run();
}

}  // namespace truecost
