#include "daemon/tune/tune_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "daemon/trial/explanation.h"
#include "daemon/trial/trials.h"
#include "daemon/tune/tune_checkpoints.h"
#include "models/plan/catalogue.h"
#include "models/plan/knobs.h"
#include "models/search/comparison.h"
#include "models/search/search.h"
#include "models/search/sweep_plan.h"
#include "models/statistics/confirmation.h"
#include "support/demangle.h"
#include "support/error.h"

namespace truecost {
namespace {

// Of the budget: to time the cost model before the search, and again to beat the build without it.
constexpr double kShareForModel = 0.08;

double percent(double gain) { return 100 * std::expm1(gain); }

bool is_allowed(const TuneSpec& spec, const OverrideKey& key) {
  const KnobId knob = key.knob;
  if ((spec.tti_only && !knob->tti)) return false;
  return spec.transforms.empty() || key.knob == knob::kModelEnable ||
         std::ranges::any_of(spec.transforms,
                             [&](const std::string& name) { return steers(key, name); });
}

bool has_model(const FunctionLog& log) {
  return std::ranges::any_of(
      log.offers, [](const Offer& offer) { return offer.key.knob == knob::kModelEnable; });
}

std::string workload_key(const JobContext& job) {
  const Workload& workload = job.record.workload;
  const std::string key = fmt::format("{}\n{}\n{}", job.spec.fp_as_flags_allow, workload.build,
                                      workload.runs[0].command);
  // A value that is hidden may be all that tells two workloads apart.
  return has_hidden_value(key) ? fmt::format("{}\njob {}", key, job.id) : key;
}

class Tuning {
 public:
  Tuning(JobContext& job, BuildTree& tree, TuneCheckpoints& checkpoints)
      : job_(job), tree_(tree), checkpoints_(checkpoints), trials_(job, tree) {}

  void run();

 private:
  [[nodiscard]] const std::vector<Region>& regions() const { return trials_.regions(); }
  void describe_prospects(double noise) const;
  [[nodiscard]] SearchOptions search_options() const;
  [[nodiscard]] double min_gain() const { return std::log1p(job_.spec.tune->min_gain); }
  std::optional<Speedup> gain_without_model();
  void confirm(BuildPtr winner, bool small_gain);
  void accept(const Plan& plan);
  /// Stores the result, and serves the plan if it was accepted.
  void publish(const Plan& plan);
  void hint_at_fixed_time() const;
  void describe_functions(const Build& winner, const std::vector<double>& gains);
  void explain(const BuildPtr& served);

  JobContext& job_;
  BuildTree& tree_;
  TuneCheckpoints& checkpoints_;
  Trials trials_;
  std::mt19937_64 random_{~job_.spec.seed};
  /// Null unless a cost model changes the hot files.
  BuildPtr without_model_;
  TuneResult result_;
};

void Tuning::run() {
  result_.compiler = job_.record.compiler;
  const ExperienceKey key{
      .target = job_.target(), .compiler = result_.compiler, .workload = workload_key(job_)};
  Experience experience = job_.store.experience(job_.id, key);
  const std::optional<Speedup> model_hurts = gain_without_model();
  SearchOptions options = search_options();
  checkpoints_.connect(trials_, experience, key, options);
  Search search(trials_.environment(), std::move(options), experience, trials_.builder.baseline(),
                trials_.runner.baseline_runs());
  describe_prospects(search.noise());

  job_.begin_phase("search");
  BuildPtr winner = search.run();
  if (winner->plan.empty() && !checkpoints_.best().empty()) {
    // The search may have had no time to win it back.
    if (BuildPtr earlier = trials_.builder.build(checkpoints_.best(), BuildKind::kWatched))
      winner = std::move(earlier);
  }

  result_.speedup = to_speedup({}, Confirmation::kConfidence);
  if (!winner->plan.empty()) {
    confirm(winner, search.gains().back() < Confirmation::kLayoutLuck);
  } else if (trials_.builder.count() == 0 && trials_.time_left() < job_.budget() / 2) {
    result_.verdict = "the baseline left no time for a trial; raise --budget";
  } else {
    result_.verdict = "no candidate was faster than the untuned build";
  }
  describe_functions(*winner, search.gains());
  if (!result_.accepted && model_hurts) {
    result_.speedup = *model_hurts;
    result_.verdict = "the cost model slows this program, so it is kept out of the hot files";
    result_.model->switched_off = true;
    result_.pair_speedups = {};
    winner = without_model_;
    accept(winner->plan);
  }
  if (!result_.accepted) hint_at_fixed_time();

  result_.metric = metric_name(trials_.workload.metric());
  result_.trials = trials_.runner.trials();
  result_.noise = search.noise();
  checkpoints_.describe_work(trials_, result_);
  result_.baseline_cost = trials_.runner.baseline_cost();
  job_.watched.require_unchanged();
  publish(winner->plan);
  try {
    explain(result_.accepted ? winner : trials_.builder.baseline());
  } catch (const FileChanged&) {
    job_.warn("a file changed once the result was settled, so the result is not explained");
  }
  job_.record.tune = result_;
}

void Tuning::describe_prospects(double noise) const {
  const Seconds left = std::max(trials_.time_left(), Seconds(0));
  const Seconds run = trials_.runner.typical_run();
  double trials =
      0.7 * left / (trials_.builder.typical_build() + (4 * run / trials_.runner.lanes()));
  if (const unsigned most = job_.spec.tune->max_trials; most > 0) {
    trials = std::min<double>(trials, most);
  }
  const double pairs = std::max<double>(Confirmation::kFewestPairs, 0.3 * left / (2 * run));
  job_.note(fmt::format(
      "baseline: a build takes {:.2f} s and a run {:.3f} s, with {:.1f}% noise in {}; {:.0f}% of "
      "the time is in code that we compiled, with {} hot function{}",
      trials_.builder.typical_build().count(), run.count(), 100 * noise,
      metric_name(trials_.workload.metric()), 100 * trials_.survey.profile.our_share(),
      regions().size(), regions().size() == 1 ? "" : "s"));
  job_.note(fmt::format(
      "the budget affords about {:.0f} trials, and can detect a gain of about {:.1f}%", trials,
      std::max(percent(Confirmation::detectable_gain(pairs, noise)),
               100 * job_.spec.tune->min_gain)));

  if (trials_.workload.checks_only_exit_status()) {
    job_.warn(
        "only the exit status is left to check; have the run print a checksum, or use --compare "
        "FILE or --check CMD");
  }
  std::map<std::string, int> passed_through;
  for (const auto& [key, unit] : tree_.builder().units()) {
    if (!unit.report().passed_through.empty()) ++passed_through[unit.report().passed_through];
  }
  for (const auto& [reason, count] : passed_through) {
    job_.warn(
        fmt::format("{} compile{} cannot be tuned: {}", count, count == 1 ? "" : "s", reason));
  }
}

SearchOptions Tuning::search_options() const {
  const TuneSpec& spec = *job_.spec.tune;
  SearchOptions options{
      .seed = job_.spec.seed,
      .max_trials = spec.max_trials,
      .allowed = [&spec](const OverrideKey& key) { return is_allowed(spec, key); },
      .regions_separable = trials_.workload.metric() != Metric::kScore,
      .twin_runs = trials_.runner.twin_runs()};
  std::set<std::string> units = {""};
  for (const Region& region : regions()) {
    for (const CompileUnit* copy : region.copies) {
      for (const Source& source : copy->compile().sources) units.insert(source.unit);
    }
  }
  for (Plan plan : job_.store.earlier_winners(job_.target(), units)) {
    std::erase_if(plan, [&](const auto& setting) {
      return !options.allowed(setting.first) || tree_.builder().bind({setting}).empty();
    });
    options.suggestions.push_back(std::move(plan));
  }
  return options;
}

void Tuning::confirm(BuildPtr winner, bool small_gain) {
  job_.begin_phase("confirm");
  trials_.runner.stop_sampling();
  // To explain the winner.
  trials_.set_aside = trials_.builder.full_build() + trials_.runner.typical_run();
  BuildPtr reference = trials_.runner.bare();
  const bool may_be_outdated = !job_.watched.vouches_for_builds();
  // Whatever has changed is then in both builds.
  if (may_be_outdated) reference = trials_.builder.build({}, BuildKind::kServed);
  const auto varies = [](const auto& entry) { return entry.second.fingerprints_vary(); };
  if (may_be_outdated ||
      trials_.builder.baseline()->machine_code != trials_.runner.bare()->machine_code ||
      std::ranges::any_of(tree_.builder().units(), varies)) {
    // Trials may not give exactly this program's code, so the winner is built as it would be
    // served.
    winner = trials_.builder.build(winner->plan, BuildKind::kServed);
  }
  result_.verdict = "the best candidate failed when it was tried again";
  if (!reference || !winner || !trials_.runner.passes_checks(*winner)) return;

  Comparison comparison(trials_.runner, reference, winner, min_gain(), random_);
  if (small_gain) {
    const BuildPtr untuned = trials_.builder.build({}, BuildKind::kShifted);
    const BuildPtr candidate = trials_.builder.build(winner->plan, BuildKind::kShifted);
    if (!untuned || !candidate) return;
    comparison.add_layout(untuned, candidate);
  }
  std::optional<Comparison> over_bare;
  if (without_model_)
    over_bare.emplace(trials_.runner, without_model_, winner, min_gain(), random_);
  for (bool ran = true; ran;) {
    ran = false;
    for (Comparison* next : {&comparison, over_bare ? &*over_bare : nullptr}) {
      if (next == nullptr ||
          !next->wants_pair(trials_.time_left() > 2 * trials_.runner.typical_run()))
        continue;
      if (!next->run_pair()) return;
      ran = true;
    }
  }

  result_.speedup = comparison.speedup();
  result_.verdict = comparison.verdict(job_.record.workload);
  for (const double gain : comparison.gains()) result_.pair_speedups.push_back(std::exp(gain));
  if (over_bare) result_.model->with_plan = over_bare->speedup();
  if (!comparison.won()) return;
  if (over_bare && !over_bare->won()) {
    result_.verdict = "the best candidate beat the cost model, but not the build without it";
  } else {
    accept(winner->plan);
  }
}

/// Builds the hot files without the cost model, if they have one, and times the model against that.
std::optional<Speedup> Tuning::gain_without_model() {
  Plan plan;
  const Program::Logs& logs = trials_.baseline().logs;
  for (std::size_t i = 0; i < regions().size(); ++i) {
    if (std::ranges::none_of(logs[i], has_model)) continue;
    for (const CompileUnit* copy : regions()[i].copies) {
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
  trials_.set_aside = kShareForModel * job_.budget();
  const Seconds until = job_.elapsed() + (kShareForModel * job_.budget());
  Comparison comparison(trials_.runner, trials_.runner.bare(), without_model_, min_gain(), random_);
  while (comparison.wants_pair(job_.elapsed() < until)) {
    if (!comparison.run_pair())
      throw Error(
          "the program runs differently with and without the cost model; see `truecost report`, "
          "and set TRUECOST_MODEL=off");
  }
  const Speedup gain = comparison.speedup();
  const Speedup alone{1 / gain.value, 1 / gain.high, 1 / gain.low, gain.pairs};
  result_.model = {.alone = alone};
  job_.note(fmt::format("the cost model alone gives {:.3f}x ({:.3f} to {:.3f})", alone.value,
                        alone.low, alone.high));
  return comparison.won() ? std::optional(gain) : std::nullopt;
}

void Tuning::accept(const Plan& plan) {
  result_.accepted = true;
  result_.plan = tree_.builder().bind(plan);
}

void Tuning::publish(const Plan& plan) {
  std::vector<Publication> all;
  for (const auto& [key, unit] : tree_.builder().units()) {
    if (!unit.hot() || !result_.accepted) continue;
    all.push_back({.compile = unit.compile(),
                   .plan = unit.bind(plan, job_.spec.fp_as_flags_allow),
                   .fingerprints = unit.fingerprints()});
  }
  Job done = job_.record;
  done.state = JobState::kDone;
  done.tune = result_;
  all.empty() ? job_.store.update_job(done) : job_.store.publish(done, all);
  job_.record = std::move(done);
}

void Tuning::hint_at_fixed_time() const {
  constexpr double kSameTime = 1.02;
  std::vector<double> times = trials_.runner.run_times();
  std::ranges::sort(times);
  const std::size_t tenth = times.size() / 10;
  if (trials_.workload.metric() == Metric::kScore || trials_.runner.trials() < 2 ||
      times[times.size() - 1 - tenth] > kSameTime * times[tenth]) {
    return;
  }
  job_.warn(
      "no candidate moved the run's time. If it runs for a fixed time and prints a rate, tune by "
      "that number with --maximize REGEX or --minimize REGEX");
}

void Tuning::describe_functions(const Build& winner, const std::vector<double>& gains) {
  const bool comparable = result_.accepted && std::ranges::count(winner.codes, "") == 0;
  const Program& baseline = trials_.baseline();
  for (std::size_t i = 0; i < regions().size(); ++i) {
    const Region& region = regions()[i];
    HotFunction& function = result_.functions.emplace_back();
    function.name = demangle(region.symbol);
    function.symbol = region.symbol;
    function.unit = region.copies.front()->source_of(region.symbol, region.local_unit);
    function.share = region.share;
    function.speedup = comparable ? std::exp(gains[i]) : 1;
    function.inlined = result_.accepted && winner.codes[i].empty();
    double withheld = 0;
    double freeable = 0;
    for (const FunctionLog& log : baseline.logs[i]) {
      for (const Offer& offer : log.withheld) {
        // A knob for a whole file says nothing of this function.
        if (offer.key.layer != Layer::kFunction) continue;
        withheld = std::max(withheld, offer.weight);
        if (offer.key.fp_as_flags_allow) freeable = std::max(freeable, offer.weight);
      }
    }
    result_.fp_withheld_share = result_.fp_withheld_share + (region.share * withheld);
    result_.fp_freeable_share = result_.fp_freeable_share + (region.share * freeable);
  }
  result_.foreign_share = std::max(0.0, 1 - trials_.survey.profile.our_share());
}

void Tuning::explain(const BuildPtr& served) {
  std::vector<const Plan*> plans = {&result_.plan};
  for (const Finding& finding : result_.findings) plans.push_back(&finding.plan);
  keep_code(job_, tree_.builder(), plans);
  const BuildPtr after = trials_.runner.with_samples(served);
  if (!after) {
    job_.warn("the winner could not be built again with debug information, so it is not explained");
    return;
  }
  explain_functions(job_, regions(), trials_.baseline(), as_program(*after), result_);
}

}  // namespace

void tune(JobContext& job, BuildTree& tree) {
  TuneCheckpoints checkpoints(job, tree);
  job.progress.best_speedup = 1;
  job.begin_phase("baseline");
  Tuning(job, tree, checkpoints).run();
}

}  // namespace truecost
