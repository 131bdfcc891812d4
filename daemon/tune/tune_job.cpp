#include "daemon/tune/tune_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "daemon/trial/explanation.h"
#include "daemon/trial/trial_runner.h"
#include "daemon/tune/comparison.h"
#include "daemon/tune/tune_checkpoints.h"
#include "models/plan/catalogue.h"
#include "models/plan/knobs.h"
#include "models/search/search.h"
#include "models/search/sweep_plan.h"
#include "models/statistics/confirmation.h"
#include "proto/marshal/plan_messages.h"
#include "support/error.h"

namespace truecost {
namespace {

// Of the budget: to time the cost model before the search, and again to beat the build without it.
constexpr double kShareForModel = 0.08;

double percent(double gain) { return 100 * std::expm1(gain); }

bool is_allowed(const v1::TuneSpec& spec, const OverrideKey& key) {
  const KnobId knob = key.knob;
  if ((spec.tti_only() && !knob->tti)) return false;
  return spec.transforms().empty() || key.knob == knob::kModelEnable ||
         std::ranges::any_of(spec.transforms(),
                             [&](const std::string& name) { return steers(key, name); });
}

bool has_model(const v1::FunctionLog& log) {
  return std::ranges::any_of(log.options(), [](const v1::Option& option) {
    return option.override().knob() == knob::kModelEnable.name;
  });
}

std::string workload_key(const JobContext& job) {
  const v1::Workload& workload = job.record.workload();
  const std::string key = fmt::format("{}\n{}\n{}", job.spec.fp_as_flags_allow(), workload.build(),
                                      workload.runs(0).command());
  // A value that is hidden may be all that tells two workloads apart.
  return has_hidden_value(key) ? fmt::format("{}\njob {}", key, job.id) : key;
}

class Tuning {
 public:
  Tuning(JobContext& job, BuildTree& tree, TuneCheckpoints& checkpoints)
      : job_(job), tree_(tree), checkpoints_(checkpoints), bench_(job, tree) {}

  void run();

 private:
  [[nodiscard]] const std::vector<Region>& regions() const { return bench_.profile().regions(); }
  void describe_prospects(double noise) const;
  [[nodiscard]] SearchOptions search_options() const;
  [[nodiscard]] double min_gain() const { return std::log1p(job_.spec.tune().min_gain()); }
  std::optional<v1::Speedup> gain_without_model();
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
  TrialRunner bench_;
  std::mt19937_64 random_{~job_.spec.seed()};
  /// Null unless a cost model changes the hot files.
  BuildPtr without_model_;
  v1::TuneResult result_;
};

void Tuning::run() {
  result_.set_compiler(job_.record.compiler());
  const ExperienceKey key{
      .target = job_.target(), .compiler = result_.compiler(), .workload = workload_key(job_)};
  Experience experience = job_.store.experience(job_.id, key);
  const std::optional<v1::Speedup> model_hurts = gain_without_model();
  SearchOptions options = search_options();
  checkpoints_.connect(bench_, experience, key, options);
  Search search(bench_, std::move(options), experience, bench_.baseline(), bench_.baseline_runs());
  describe_prospects(search.noise());

  job_.begin_phase("search");
  BuildPtr winner = search.run();
  if (winner->plan.empty() && !checkpoints_.best().empty()) {
    // The search may have had no time to win it back.
    if (BuildPtr earlier = bench_.build_watched(checkpoints_.best())) winner = std::move(earlier);
  }

  *result_.mutable_speedup() = to_speedup({}, Confirmation::kConfidence);
  if (!winner->plan.empty()) {
    confirm(winner, search.gains().back() < Confirmation::kLayoutLuck);
  } else if (bench_.builds().count() == 0 && bench_.time_left() < job_.budget() / 2) {
    result_.set_verdict("the baseline left no time for a trial; raise --budget");
  } else {
    result_.set_verdict("no candidate was faster than the untuned build");
  }
  describe_functions(*winner, search.gains());
  if (!result_.accepted() && model_hurts) {
    *result_.mutable_speedup() = *model_hurts;
    result_.set_verdict("the cost model slows this program, so it is kept out of the hot files");
    result_.mutable_model()->set_switched_off(true);
    result_.clear_pair_speedups();
    winner = without_model_;
    accept(winner->plan);
  }
  if (!result_.accepted()) hint_at_fixed_time();

  result_.set_metric(metric_name(bench_.runner().metric()));
  result_.set_trials(bench_.trials());
  result_.set_noise(search.noise());
  checkpoints_.describe_work(bench_, result_);
  result_.set_baseline_cost(bench_.baseline_cost());
  job_.watched.require_unchanged();
  publish(winner->plan);
  try {
    explain(result_.accepted() ? winner : bench_.baseline());
  } catch (const FileChanged&) {
    job_.warn("a file changed once the result was settled, so the result is not explained");
  }
  *job_.record.mutable_tune() = result_;
}

void Tuning::describe_prospects(double noise) const {
  const Seconds left = std::max(bench_.time_left(), Seconds(0));
  const Seconds run = bench_.typical_run();
  double trials = 0.7 * left / (bench_.typical_build() + (4 * run / bench_.lanes()));
  if (const unsigned most = job_.spec.tune().max_trials(); most > 0) {
    trials = std::min<double>(trials, most);
  }
  const double pairs = std::max<double>(Confirmation::kFewestPairs, 0.3 * left / (2 * run));
  job_.note(fmt::format(
      "baseline: a build takes {:.2f} s and a run {:.3f} s, with {:.1f}% noise in {}; {:.0f}% of "
      "the time is in code that we compiled, with {} hot function{}",
      bench_.typical_build().count(), run.count(), 100 * noise,
      metric_name(bench_.runner().metric()), 100 * bench_.profile().our_share(), regions().size(),
      regions().size() == 1 ? "" : "s"));
  job_.note(fmt::format(
      "the budget affords about {:.0f} trials, and can detect a gain of about {:.1f}%", trials,
      std::max(percent(Confirmation::detectable_gain(pairs, noise)),
               100 * job_.spec.tune().min_gain())));

  if (bench_.runner().checks_only_exit_status()) {
    job_.warn(
        "only the exit status is left to check; have the run print a checksum, or use --compare "
        "FILE or --check CMD");
  }
  std::map<std::string, int> passed_through;
  for (const auto& [key, unit] : tree_.builder().units()) {
    if (!unit.report().passed_through().empty()) ++passed_through[unit.report().passed_through()];
  }
  for (const auto& [reason, count] : passed_through) {
    job_.warn(
        fmt::format("{} compile{} cannot be tuned: {}", count, count == 1 ? "" : "s", reason));
  }
}

SearchOptions Tuning::search_options() const {
  const v1::TuneSpec& spec = job_.spec.tune();
  SearchOptions options{
      .seed = job_.spec.seed(),
      .max_trials = spec.max_trials(),
      .allowed = [&spec](const OverrideKey& key) { return is_allowed(spec, key); },
      .regions_separable = bench_.runner().metric() != Metric::kScore,
      .twin_runs = bench_.twin_runs()};
  std::set<std::string> units = {""};
  for (const Region& region : regions()) {
    for (const CompileUnit* copy : region.copies) {
      for (const v1::Source& source : copy->compile().sources()) units.insert(source.unit());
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
  bench_.stop_sampling();
  // To explain the winner.
  bench_.set_aside(bench_.full_build() + bench_.typical_run());
  BuildPtr reference = bench_.bare();
  const bool may_be_outdated = !job_.watched.vouches_for_builds();
  // Whatever has changed is then in both builds.
  if (may_be_outdated) reference = bench_.builds().make_as_served({});
  const auto varies = [](const auto& entry) { return entry.second.fingerprints_vary(); };
  if (may_be_outdated || bench_.baseline()->machine_code != bench_.bare()->machine_code ||
      std::ranges::any_of(tree_.builder().units(), varies)) {
    // Trials may not give exactly this program's code, so the winner is built as it would be
    // served.
    winner = bench_.builds().make_as_served(winner->plan);
  }
  result_.set_verdict("the best candidate failed when it was tried again");
  if (!reference || !winner || !bench_.passes_checks(*winner)) return;

  Comparison comparison(bench_, reference, winner, min_gain(), random_);
  if (small_gain) {
    const BuildPtr untuned = bench_.builds().make_as_served({}, /*shifted=*/true);
    const BuildPtr candidate = bench_.builds().make_as_served(winner->plan, /*shifted=*/true);
    if (!untuned || !candidate) return;
    comparison.add_layout(untuned, candidate);
  }
  std::optional<Comparison> over_bare;
  if (without_model_) over_bare.emplace(bench_, without_model_, winner, min_gain(), random_);
  for (bool ran = true; ran;) {
    ran = false;
    for (Comparison* next : {&comparison, over_bare ? &*over_bare : nullptr}) {
      if (next == nullptr || !next->wants_pair(bench_.time_left() > 2 * bench_.typical_run()))
        continue;
      if (!next->run_pair()) return;
      ran = true;
    }
  }

  *result_.mutable_speedup() = comparison.speedup();
  result_.set_verdict(comparison.verdict());
  for (const double gain : comparison.gains()) result_.add_pair_speedups(std::exp(gain));
  if (over_bare) *result_.mutable_model()->mutable_with_plan() = over_bare->speedup();
  if (!comparison.won()) return;
  if (over_bare && !over_bare->won()) {
    result_.set_verdict("the best candidate beat the cost model, but not the build without it");
  } else {
    accept(winner->plan);
  }
}

/// Builds the hot files without the cost model, if they have one, and times the model against that.
std::optional<v1::Speedup> Tuning::gain_without_model() {
  Plan plan;
  const Program::Logs& logs = as_program(*bench_.baseline()).logs;
  for (std::size_t i = 0; i < regions().size(); ++i) {
    if (std::ranges::none_of(logs[i], has_model)) continue;
    for (const CompileUnit* copy : regions()[i].copies) {
      for (const v1::Source& source : copy->compile().sources()) {
        plan[{.layer = Layer::kFile, .unit = source.unit(), .knob = knob::kModelEnable}] = 0;
      }
    }
  }
  if (plan.empty()) return std::nullopt;
  without_model_ = bench_.builds().make_as_served(plan);
  if (!without_model_)
    throw Error("the build fails without the cost model; raise --budget, or see `truecost report`");
  if (without_model_->machine_code == bench_.bare()->machine_code) {
    without_model_.reset();
    return std::nullopt;
  }
  bench_.set_aside(kShareForModel * job_.budget());
  const Seconds until = job_.elapsed() + (kShareForModel * job_.budget());
  Comparison comparison(bench_, bench_.bare(), without_model_, min_gain(), random_);
  while (comparison.wants_pair(job_.elapsed() < until)) {
    if (!comparison.run_pair())
      throw Error(
          "the program runs differently with and without the cost model; see `truecost report`, "
          "and set TRUECOST_MODEL=off");
  }
  const v1::Speedup gain = comparison.speedup();
  v1::Speedup& alone = *result_.mutable_model()->mutable_alone() = gain;
  alone.set_value(1 / gain.value());
  alone.set_low(1 / gain.high());
  alone.set_high(1 / gain.low());
  job_.note(fmt::format("the cost model alone gives {:.3f}x ({:.3f} to {:.3f})", alone.value(),
                        alone.low(), alone.high()));
  return comparison.won() ? std::optional(gain) : std::nullopt;
}

void Tuning::accept(const Plan& plan) {
  result_.set_accepted(true);
  *result_.mutable_plan() = to_message(tree_.builder().bind(plan));
}

void Tuning::publish(const Plan& plan) {
  std::vector<Publication> all;
  for (const auto& [key, unit] : tree_.builder().units()) {
    if (!unit.hot() || !result_.accepted()) continue;
    all.push_back({.compile = unit.compile(),
                   .plan = unit.bind(plan, job_.spec.fp_as_flags_allow()),
                   .fingerprints = unit.fingerprints()});
  }
  v1::Job done = job_.record;
  done.set_state(v1::JOB_STATE_DONE);
  *done.mutable_tune() = result_;
  all.empty() ? job_.store.update_job(done) : job_.store.publish(done, all);
  job_.record = std::move(done);
}

void Tuning::hint_at_fixed_time() const {
  constexpr double kSameTime = 1.02;
  std::vector<double> times = bench_.run_times();
  std::ranges::sort(times);
  const std::size_t tenth = times.size() / 10;
  if (bench_.runner().metric() == Metric::kScore || bench_.trials() < 2 ||
      times[times.size() - 1 - tenth] > kSameTime * times[tenth]) {
    return;
  }
  job_.warn(
      "no candidate moved the run's time. If it runs for a fixed time and prints a rate, tune by "
      "that number with --maximize REGEX or --minimize REGEX");
}

void Tuning::describe_functions(const Build& winner, const std::vector<double>& gains) {
  const bool comparable = result_.accepted() && std::ranges::count(winner.codes, "") == 0;
  const Program& baseline = as_program(*bench_.baseline());
  for (std::size_t i = 0; i < regions().size(); ++i) {
    const Region& region = regions()[i];
    v1::HotFunction& function = *result_.add_functions();
    function.set_name(demangle(region.symbol));
    function.set_symbol(region.symbol);
    function.set_unit(region.copies.front()->source_of(region.symbol, region.local_unit));
    function.set_share(region.share);
    function.set_speedup(comparable ? std::exp(gains[i]) : 1);
    function.set_inlined(result_.accepted() && winner.codes[i].empty());
    double withheld = 0;
    double freeable = 0;
    for (const v1::FunctionLog& log : baseline.logs[i]) {
      for (const v1::Option& option : log.withheld()) {
        // A knob for a whole file says nothing of this function.
        if (option.override().layer() != v1::LAYER_FUNCTION) continue;
        withheld = std::max(withheld, option.weight());
        if (option.override().fp_as_flags_allow()) freeable = std::max(freeable, option.weight());
      }
    }
    result_.set_fp_withheld_share(result_.fp_withheld_share() + (region.share * withheld));
    result_.set_fp_freeable_share(result_.fp_freeable_share() + (region.share * freeable));
  }
  result_.set_foreign_share(std::max(0.0, 1 - bench_.profile().our_share()));
}

void Tuning::explain(const BuildPtr& served) {
  std::vector plans = {&result_.plan()};
  for (const v1::Finding& finding : result_.findings()) plans.push_back(&finding.plan());
  keep_code(job_, tree_.builder(), plans);
  const BuildPtr after = bench_.with_samples(served);
  if (!after) {
    job_.warn("the winner could not be built again with debug information, so it is not explained");
    return;
  }
  explain_functions(job_, regions(), as_program(*bench_.baseline()), as_program(*after), result_);
}

}  // namespace

void tune(JobContext& job, BuildTree& tree) {
  TuneCheckpoints checkpoints(job, tree);
  job.progress.set_best_speedup(1);
  job.begin_phase("baseline");
  Tuning(job, tree, checkpoints).run();
}

}  // namespace truecost
