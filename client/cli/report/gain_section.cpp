// The head of a result: before and after, what changed, and what could not be tuned.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "client/cli/report/quantities.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/sentences.h"
#include "client/cli/report/wording.h"

namespace truecost {
namespace {

constexpr std::size_t kMostChanges = 10;
constexpr std::size_t kSentencesInBrief = 2;
/// A smaller share of the time is not worth a remark.
constexpr double kNotableShare = 0.01;
/// It is what sampling misses, which is never quite nothing.
constexpr double kNotableKernelShare = 0.2;

std::string before_and_after(double cost, const Speedup& speedup, const std::string& metric,
                             const Workload& workload) {
  if (cost <= 0) return fmt::format("{:.2f}x by {}", speedup.value, metric_text(metric, workload));
  return fmt::format("{} before, {} after ({})", cost_text(cost, metric, workload),
                     cost_text(cost / speedup.value, metric, workload),
                     metric_text(metric, workload));
}

std::string confirmed(const Speedup& speedup) {
  return fmt::format(
      "{:.2f}x as fast ({:.2f}x to {:.2f}x with 99% confidence), on {} of fresh runs",
      speedup.value, speedup.low, speedup.high, format_count(speedup.pairs, "pair"));
}

std::string served_text(const ServedOutcome& served) {
  std::string text =
      fmt::format("The earlier plan, of job {}, {}", fmt::join(served.jobs, " and "),
                  served.speedup.pairs == 0 ? "failed this job's checks"
                                            : "gave " + with_interval(served.speedup));
  if (served.withdrawn > 0)
    text += "; withdrawn from it: " + format_count(served.withdrawn, "override");
  if (served.improvement)
    text += "; over it the best candidate gave " + with_interval(*served.improvement);
  return text;
}

bool joins_crates(const TuneResult& result) {
  return result.accepted && result.compiler.starts_with("rustc ");
}

Paragraph summary(const Job& job) {
  const TuneResult& result = *job.tune;
  const std::optional<ModelOutcome>& model = result.model;
  std::vector<std::string> lines;
  if (result.accepted) {
    lines = {"Accepted: " + before_and_after(result.baseline_cost, result.speedup, result.metric,
                                             job.workload),
             "That is " + confirmed(result.speedup)};
    if (joins_crates(result))
      lines.emplace_back("All crates are now optimized together, which is part of the gain");
    if (model && model->switched_off) lines.push_back("Here " + result.verdict);
  } else {
    const bool keeps_plan = result.served && result.served->withdrawn == 0;
    lines = {(keeps_plan ? "The plan stays as it is: " : "Nothing accepted: ") + result.verdict};
    if (result.baseline_cost > 0) {
      lines.push_back(fmt::format("Untuned: {} ({})",
                                  cost_text(result.baseline_cost, result.metric, job.workload),
                                  metric_text(result.metric, job.workload)));
    }
    if (result.speedup.pairs > 0)
      lines.push_back("The best candidate ran " + confirmed(result.speedup));
  }
  if (result.served) lines.push_back(served_text(*result.served));
  if (model) {
    lines.push_back("Over a build without the cost model: the model alone " +
                    with_interval(model->alone));
    if (result.accepted && !model->switched_off && model->with_plan)
      lines.back() += ", and with the plan " + with_interval(*model->with_plan);
  }
  return {fmt::format("{}.", fmt::join(lines, ".\n"))};
}

/// Of the logarithm of the whole gain. Functions are timed on top of the profile, if that came
/// first.
double share_of_profile(const TuneResult& result) {
  if (!result.profile || !result.profile->used) return 0;
  if (without_counts(result.plan).empty()) return 1;
  return std::clamp(std::log(result.profile->alone.value) / std::log(result.speedup.value), 0.0,
                    1.0);
}

/// The first step is that and the profile, unless the search started from an earlier plan.
double share_of_joining(const TuneResult& result) {
  if (!joins_crates(result) || result.served || result.steps.empty()) return 0;
  const bool has_profile = result.profile && result.profile->used;
  const double alone =
      result.steps.front().speedup / (has_profile ? result.profile->alone.value : 1);
  return std::max(0.0, std::log(alone) / std::log(result.speedup.value));
}

double time_saved(const HotFunction& function) {
  return function.changed && function.speedup > 1 ? function.share * (1 - (1 / function.speedup))
                                                  : 0;
}

void add_changes(const TuneResult& result, Document& document) {
  const double by_profile = share_of_profile(result);
  std::vector<const HotFunction*> changed;
  double saved = 0;
  for (const HotFunction& function : result.functions) {
    saved += time_saved(function);
    if (function.changed &&
        (!function.settings.empty() || function.inlined || time_saved(function) > 0))
      changed.push_back(&function);
  }
  const auto share_cell = [](double share) {
    return Cell(fmt::format("{:.0f}%", 100 * share), share);
  };
  std::multimap<double, std::vector<Cell>, std::greater<>> rows;
  if (result.profile && result.profile->used) {
    rows.insert(
        {by_profile,
         {share_cell(by_profile), format_count(result.profile->functions, "function"),
          "They are compiled with a profile: counts of how often each call and branch ran."}});
  }
  const double by_joining = std::min(share_of_joining(result), 1 - by_profile);
  if (by_joining > 0)
    rows.insert(
        {by_joining, {share_cell(by_joining), "all crates", "They are optimized together."}});
  const double by_search = 1 - by_profile - by_joining;
  for (const HotFunction* function : changed) {
    std::vector<std::string> sentences = sentences_on(*function);
    sentences.resize(std::min(sentences.size(), kSentencesInBrief));
    const bool is_known = saved > 0 || changed.size() == 1;
    const double share = by_search * (saved > 0 ? time_saved(*function) / saved : 1);
    rows.insert(
        {is_known ? share : 0,
         {is_known ? share_cell(share) : "-",
          function->name + '\n' +
              place_text(function->file.empty() ? function->unit : function->file, function->line),
          fmt::to_string(fmt::join(sentences, " "))}});
  }
  if (rows.empty()) return;
  Table table{.kinds = ">$<",
              .titles = {"Of the gain", "Function", "What changed"},
              .rows_in_text = kMostChanges};
  for (auto& [share, row] : rows) table.rows.push_back(std::move(row));
  document.emplace_back(std::move(table));
  std::string caveat = rows.size() > 1 ? "The shares are estimates. " : "";
  if (saved == 0 && changed.size() > 1)
    caveat = "Inlining moved time between these functions, so the gain cannot be divided. ";
  document.emplace_back(Paragraph{caveat + "`truecost explain FUNCTION` says more.", Tone::kQuiet});
}

void add_untuned(const TuneResult& result, Document& document) {
  Table table{.kinds = ">$<"};
  const bool names_kernel = result.kernel_share >= kNotableKernelShare;
  const auto add = [&](double share, const std::string& place, const char* why) {
    if (share >= kNotableShare) table.rows.push_back({percent_cell(share), place, why});
  };
  const double outside_kernel = names_kernel ? 1 - result.kernel_share : 1;
  if (names_kernel) add(result.kernel_share, "the kernel", "system calls and page faults");
  for (const auto& [file, share] : result.foreign_code)
    add(outside_kernel * share, file.empty() ? "code in no file" : file,
        "not compiled through truecost-cc");
  if (result.foreign_code.empty())
    add(result.foreign_share, "other code", "not compiled through truecost-cc");
  add(outside_kernel * result.fp_withheld_share, "floating point",
      result.fp_freeable_share >= kNotableShare
          ? "tuned only in part, to keep its results bit for bit; --fp as-flags-allow with a "
            "--tolerance frees it, and -ffp-contract=off may"
          : "tuned only in part, to keep its results bit for bit; -ffast-math, with --fp "
            "as-flags-allow and a --tolerance, lets sums be reordered");
  if (table.rows.empty()) return;
  table.titles = {"Of the time", "Where", "Why"};
  document.emplace_back(Heading{"What could not be tuned"});
  document.emplace_back(std::move(table));
}

Paragraph effort(const TuneResult& result) {
  std::string text = fmt::format("{} in {}", format_count(result.trials, "trial"),
                                 format_duration(result.seconds));
  // Only a search measures it.
  if (result.noise > 0) text += "; runs differ by " + format_percent(result.noise) + " by chance";
  text += '.';
  if (result.accepted) return {text, Tone::kQuiet};
  std::vector<std::string> kinds;
  if (result.profile && result.profile->obstacle.empty())
    kinds.emplace_back("a profile of the run");
  for (const auto& [kind, settings] : result.tried)
    kinds.push_back(fmt::format("{} ({})", kind, format_count(settings, "setting")));
  return {kinds.empty() ? text : fmt::format("Tried: {}.\n{}", fmt::join(kinds, ", "), text)};
}

}  // namespace

void add_gain(const Job& job, Document& document) {
  const TuneResult& result = *job.tune;
  document.emplace_back(summary(job));
  if (result.accepted) add_changes(result, document);
  add_untuned(result, document);
  if (result.profile && !result.profile->obstacle.empty())
    document.emplace_back(
        Paragraph{"There is no profile: " + result.profile->obstacle + '.', Tone::kQuiet});
  document.emplace_back(effort(result));
  if (!result.next_step.empty()) document.emplace_back(Paragraph{"Next: " + result.next_step});
}

void add_check(const Job& job, Document& document) {
  const CheckResult& result = *job.check;
  document.emplace_back(Paragraph{(result.passed ? "Passed: " : "Failed: ") + result.verdict + '.',
                                  result.passed ? Tone::kGood : Tone::kBad});
  if (result.speedup.pairs == 0) return;
  document.emplace_back(Paragraph{fmt::format(
      "{}.\nThat is {}.",
      before_and_after(result.baseline_cost, result.speedup, result.metric, job.workload),
      confirmed(result.speedup))});
}

}  // namespace truecost
