#include "daemon/tune/tune_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/statistics/confirmation.h"
#include "support/demangle.h"

namespace truecost {

void describe_prospects(const JobContext& job, const Trials& trials, UserBuild& build,
                        Seconds trial_build, double noise) {
  const Seconds left = std::max(trials.time_left(), Seconds(0));
  const Seconds run = trials.runner.typical_run();
  const Seconds whole_run = trials.runner.whole_run();
  double affordable = 0.7 * left / (trial_build + (4 * run / trials.runner.lanes()));
  if (const unsigned most = job.spec.tune->max_trials; most > 0) {
    affordable = std::min<double>(affordable, most);
  }
  const double pairs = std::max<double>(Confirmation::kFewestPairs, 0.3 * left / (2 * whole_run));
  job.note(fmt::format(
      "baseline: a build takes {:.2f} s and a run {:.3f} s, with {:.1f}% noise in {}; {:.0f}% of "
      "the time is in code that we compiled, with {} hot function{}",
      trials.builder.typical_build().count(), whole_run.count(), 100 * noise,
      metric_name(trials.workload.metric()), 100 * trials.survey.profile.our_share(),
      trials.regions().size(), trials.regions().size() == 1 ? "" : "s"));
  job.note(fmt::format(
      "the budget affords about {:.0f} trials, and can detect a gain of about {:.1f}%", affordable,
      std::max(100 * std::expm1(Confirmation::detectable_gain(pairs, noise)),
               100 * job.spec.tune->min_gain)));

  if (trials.workload.checks_only_exit_status()) {
    job.warn(
        "only the exit status is left to check; have the run print a checksum, or use --compare "
        "FILE or --check CMD");
  }
  std::map<std::string, int> passed_through;
  for (const auto& [key, unit] : build.units()) {
    if (!unit.report().passed_through.empty()) ++passed_through[unit.report().passed_through];
  }
  for (const auto& [reason, count] : passed_through) {
    job.warn(fmt::format("{} compile{} cannot be tuned: {}", count, count == 1 ? "" : "s", reason));
  }
}

void hint_at_fixed_time(const JobContext& job, const Trials& trials) {
  constexpr double kSameTime = 1.02;
  std::vector<double> times = trials.runner.run_times();
  std::ranges::sort(times);
  const std::size_t tenth = times.size() / 10;
  if (trials.workload.metric() == Metric::kScore || trials.workload.is_shortened() ||
      trials.runner.trials() < 2 || times[times.size() - 1 - tenth] > kSameTime * times[tenth]) {
    return;
  }
  job.warn(
      "no candidate moved the run's time. If it runs for a fixed time and prints a rate, tune by "
      "that number with --maximize REGEX or --minimize REGEX");
}

void describe_profile(std::optional<ProfileOutcome> outcome, const Trials& trials,
                      const Build* confirmed, TuneResult& result) {
  if (outcome && confirmed != nullptr) {
    outcome->used = !counts_choices(confirmed->plan).empty();
    if (confirmed->plan == trials.survey.plan) outcome->alone = result.speedup;
  }
  result.profile = std::move(outcome);
}

void describe_functions(const Trials& trials, const Build& winner, const std::vector<double>& gains,
                        TuneResult& result) {
  const bool comparable = result.accepted && std::ranges::count(winner.codes, "") == 0;
  const Program& baseline = trials.baseline();
  for (std::size_t i = 0; i < trials.regions().size(); ++i) {
    const Region& region = trials.regions()[i];
    HotFunction& function = result.functions.emplace_back();
    function.name = demangle(region.symbol);
    function.symbol = region.symbol;
    function.unit = region.copies.front()->source_of(region.symbol, region.local_unit);
    function.share = region.share;
    function.speedup = comparable ? std::exp(gains[i]) : 1;
    function.inlined = result.accepted && winner.codes[i].empty();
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
    result.fp_withheld_share = result.fp_withheld_share + (region.share * withheld);
    result.fp_freeable_share = result.fp_freeable_share + (region.share * freeable);
  }
  result.foreign_share = std::max(0.0, 1 - trials.survey.profile.our_share());
}

}  // namespace truecost
