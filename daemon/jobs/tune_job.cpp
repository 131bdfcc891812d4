#include "daemon/jobs/tune_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "daemon/jobs/workbench.h"
#include "daemon/store/plan_messages.h"
#include "models/catalogue.h"
#include "models/confirmation.h"
#include "models/search/duel.h"
#include "models/search/search.h"
#include "models/search/sweep_plan.h"

namespace truecost {
namespace {

double percent(double gain) { return 100 * std::expm1(gain); }

bool is_allowed(const v1::TuneSpec& spec, const Lever& lever) {
  const Knob* knob = find_knob(lever.knob);
  if (knob == nullptr || (spec.tti_only() && !knob->tti)) return false;
  return spec.transforms().empty() ||
         std::ranges::any_of(spec.transforms(),
                             [&](const std::string& name) { return steers(lever, name); });
}

class Tuning {
 public:
  Tuning(JobContext& job, BuildTree& tree) : job_(job), tree_(tree), bench_(job, tree) {}

  v1::TuneResult run();

 private:
  [[nodiscard]] const std::vector<Region>& regions() const { return bench_.profile().regions(); }
  void describe_prospects(double noise) const;
  [[nodiscard]] SearchOptions search_options() const;
  void confirm(BuildPtr winner, bool small_gain);
  void publish(const Plan& plan);
  void hint_at_fixed_time() const;
  void describe_functions(const Build& winner, const std::vector<double>& gains);

  JobContext& job_;
  BuildTree& tree_;
  Workbench bench_;
  v1::TuneResult result_;
};

v1::TuneResult Tuning::run() {
  const v1::Workload& workload = job_.spec.workload();
  result_.set_compiler(regions().front().copies.front()->compile().compiler());
  const ExperienceKey key{.target = job_.target,
                          .compiler = result_.compiler(),
                          .workload = fmt::format("{}\n{}\n{}", job_.spec.fp_as_flags_allow(),
                                                  workload.build(), workload.runs(0).command())};
  Experience experience = job_.store.experience(key);
  Search search(bench_, search_options(), experience, bench_.baseline(), bench_.baseline_runs());
  describe_prospects(search.noise());

  job_.begin_phase("search");
  const BuildPtr winner = search.run();
  job_.store.add_attempts(job_.id, key, experience.new_attempts());

  *result_.mutable_speedup() = to_speedup({}, Confirmation::kConfidence);
  if (!winner->plan.empty()) {
    confirm(winner, search.gains().back() < Confirmation::kLayoutLuck);
  } else if (bench_.builds().count() == 0 && bench_.time_left() < job_.budget() / 2) {
    result_.set_verdict("the baseline left no time for a trial; raise --budget");
  } else {
    result_.set_verdict("no candidate was faster than the untuned build");
  }
  if (!result_.accepted()) hint_at_fixed_time();

  describe_functions(*winner, search.gains());
  result_.set_metric(metric_name(bench_.runner().metric()));
  result_.set_trials(bench_.trials());
  result_.set_builds(bench_.builds().count());
  result_.set_noise(search.noise());
  result_.set_run_seconds(bench_.time_in_runs().count());
  for (const v1::Finding& finding : bench_.builds().findings()) *result_.add_findings() = finding;
  result_.mutable_steps()->Add(bench_.steps().begin(), bench_.steps().end());
  return result_;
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
  SearchOptions options{.seed = job_.spec.seed(),
                        .max_trials = spec.max_trials(),
                        .allowed = [&spec](const Lever& lever) { return is_allowed(spec, lever); },
                        .regions_separable = bench_.runner().metric() != Metric::kScore,
                        .twin_runs = bench_.twin_runs()};
  std::set<std::string> units = {""};
  for (const Region& region : regions()) {
    for (const Unit* copy : region.copies) {
      for (const v1::Source& source : copy->compile().sources()) units.insert(source.unit());
    }
  }
  for (Plan plan : job_.store.earlier_winners(job_.target, units)) {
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
  const auto varies = [](const auto& entry) { return entry.second.fingerprints_vary(); };
  if (bench_.baseline()->machine_code != bench_.bare()->machine_code ||
      std::ranges::any_of(tree_.builder().units(), varies)) {
    // Trials may not give exactly this program's code, so the winner is built as it would be
    // served.
    winner = bench_.builds().make_as_served(winner->plan);
  }
  result_.set_verdict("the best candidate failed when it was tried again");
  if (!winner || !bench_.passes_checks(*winner)) return;

  const double min_gain = std::log1p(job_.spec.tune().min_gain());
  Confirmation confirmation(min_gain);
  std::mt19937_64 random(~job_.spec.seed());
  Duel duel(bench_, bench_.bare(), winner, random);
  std::optional<Duel> shifted;
  if (small_gain) {
    const BuildPtr reference = bench_.builds().make_as_served({}, /*shifted=*/true);
    const BuildPtr candidate = bench_.builds().make_as_served(winner->plan, /*shifted=*/true);
    if (!reference || !candidate) return;
    shifted.emplace(bench_, reference, candidate, random);
  }
  while (confirmation.gain().count < Confirmation::kFewestPairs ||
         (!confirmation.settled() && bench_.time_left() > 2 * bench_.typical_run())) {
    const bool in_shifted = shifted && shifted->pairs() < duel.pairs();
    Duel& next = in_shifted ? *shifted : duel;
    if (!next.run_pair_apart()) return;
    confirmation.add(next.latest_total_gain(), in_shifted);
  }

  const Estimate gain = confirmation.gain();
  const Interval interval = gain.interval(Confirmation::kConfidence);
  *result_.mutable_speedup() = to_speedup(gain, Confirmation::kConfidence);
  if (const std::optional<std::size_t> slowed = duel.slowed_command()) {
    result_.set_verdict(
        fmt::format("the best candidate slows `{}`", bench_.runner().timed_command(*slowed)));
  } else if (confirmation.passed()) {
    result_.set_verdict(fmt::format("faster on {} fresh pairs of runs", gain.count));
    publish(winner->plan);
  } else if (interval.low > 0 && confirmation.depends_on_layout()) {
    result_.set_verdict("the best candidate's gain did not survive a change of code layout");
  } else if (interval.high < min_gain || interval.low > 0) {
    result_.set_verdict(fmt::format("on fresh runs the best candidate gained less than {:.1f}%",
                                    percent(min_gain)));
  } else {
    result_.set_verdict(
        "fresh runs could not tell the best candidate from noise; a larger --budget may");
  }
}

void Tuning::publish(const Plan& plan) {
  std::vector<Publication> all;
  for (const auto& [key, unit] : tree_.builder().units()) {
    if (!unit.hot()) continue;
    all.push_back({.compile = unit.compile(),
                   .plan = unit.bind(plan, job_.spec.fp_as_flags_allow()),
                   .fingerprints = unit.fingerprints()});
  }
  job_.store.publish(job_.id, job_.target, all);
  result_.set_accepted(true);
  *result_.mutable_plan() = to_message(tree_.builder().bind(plan));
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

}  // namespace

v1::TuneResult tune(JobContext& job, BuildTree& tree) {
  job.progress.set_best_speedup(1);
  job.begin_phase("baseline");
  return Tuning(job, tree).run();
}

}  // namespace truecost
