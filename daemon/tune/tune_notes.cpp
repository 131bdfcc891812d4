#include "daemon/tune/tune_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/statistics/confirmation.h"
#include "support/demangle.h"
#include "support/printable.h"

namespace truecost {

void describe_prospects(const JobContext& job, const Trials& trials, Seconds trial_build,
                        double noise) {
  const Seconds left = std::max(trials.time_left(), Seconds(0));
  const Seconds run = trials.runner.typical_run();
  const Seconds whole_run = trials.runner.whole_run();
  double affordable = 0.7 * left / (trial_build + (4 * run / trials.runner.lanes()));
  if (const unsigned most = job.spec.tune->max_trials; most > 0) {
    affordable = std::min<double>(affordable, most);
  }
  const double pairs = std::max<double>(Confirmation::kFewestPairs, 0.3 * left / (2 * whole_run));
  job.note(fmt::format(
      "a build takes {:.2f} s and a run {:.3f} s; {:.0f}% of the time can be tuned, in {} hot "
      "function{}",
      trials.builder.typical_build().count(), whole_run.count(),
      100 * trials.survey.profile.our_share(), trials.regions().size(),
      trials.regions().size() == 1 ? "" : "s"));
  job.note(
      fmt::format("runs differ by {:.1f}%; the budget affords about {:.0f} trial{}, and can detect "
                  "a gain of {:.1f}%",
                  100 * noise, affordable, std::lround(affordable) == 1 ? "" : "s",
                  std::max(100 * std::expm1(Confirmation::detectable_gain(pairs, noise)),
                           100 * job.spec.tune->min_gain)));
}

void describe_gaps(const JobContext& job, const Trials& trials, UserBuild& build) {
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

void describe_functions(const Trials& trials, const Winner& winner, TuneResult& result) {
  const bool comparable = result.accepted && std::ranges::count(winner.build->codes, "") == 0;
  const Program& baseline = trials.baseline();
  for (std::size_t i = 0; i < trials.regions().size(); ++i) {
    const Region& region = trials.regions()[i];
    HotFunction& function = result.functions.emplace_back();
    function.name = demangle(region.symbol);
    function.symbol = region.symbol;
    function.unit = region.copies.front()->source_of(region.symbol, region.local_unit);
    function.share = region.share;
    function.speedup = comparable ? std::exp(winner.gains[i]) : 1;
    if (comparable && !winner.errors.empty()) function.speedup_error = winner.errors[i];
    function.inlined = result.accepted && winner.build->codes[i].empty();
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
  result.kernel_share = trials.survey.profile.kernel_share();
  for (const auto& [file, share] : trials.survey.profile.foreign_shares())
    result.foreign_code.push_back({printable(file), share});
  std::ranges::sort(result.foreign_code, std::greater(), &ForeignCode::share);
}

std::string next_step(const JobContext& job, const Trials& trials, const TuneResult& result,
                      bool exhausted) {
  constexpr double kMost = 0.5;
  const auto percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  if (result.kernel_share > kMost) {
    return fmt::format(
        "The kernel takes {} of the CPU time, which no compiler changes. Make fewer system calls, "
        "or tune with a run that computes more.",
        percent(result.kernel_share));
  }
  if (result.foreign_share > kMost && !result.foreign_code.empty()) {
    const ForeignCode& most = result.foreign_code.front();
    return fmt::format(
        "{} of the time is in {}. Build that through truecost-cc too, or tune with a run that "
        "spends its time in your own code.",
        percent(most.share), most.file.empty() ? "code that is made at run time" : most.file);
  }
  if (const unsigned most = job.spec.tune->max_trials;
      !exhausted && most > 0 && result.trials + 1 >= most)
    return "The search had more to try. Raise --max-trials, or leave it out.";
  if (!exhausted)
    return fmt::format("The search had more to try. Tune again with --budget {:.0f}m.",
                       std::ceil(3 * job.spec.budget_seconds / 60));
  if (!job.spec.tune->transforms.empty() || job.spec.tune->tti_only)
    return "Tune again without --transform and --tti-only, so that all kinds of change are tried.";
  if (result.fp_freeable_share > kMost)
    return "Most of the time is in floating-point code whose results are kept bit for bit. If they "
           "may differ a little, tune with --fp as-flags-allow and a --tolerance.";
  const std::vector<std::string>& flags =
      trials.regions().front().copies.front()->compile().codegen_flags;
  if (std::ranges::none_of(flags, [](const std::string& flag) {
        return flag.starts_with("-march") || flag.starts_with("-mcpu");
      }))
    return "Build with -march=native, or with the oldest CPU that must run the program, and tune "
           "again. Newer instructions give the compiler more to choose from.";
  const HotFunction& hottest = result.functions.front();
  return fmt::format(
      "The compiler's choices are as good as any that it offers here. Look at the algorithm and "
      "the data of {}, which has {} of the time.",
      hottest.name, percent(hottest.share));
}

}  // namespace truecost
