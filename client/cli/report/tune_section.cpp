// A tuning in a report.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/report/mispredictions.h"
#include "client/cli/report/quantities.h"
#include "client/cli/report/rejections.h"
#include "client/cli/report/sections.h"
#include "client/cli/report/wording.h"

namespace truecost {
namespace {

constexpr std::size_t kBriefRows = 8;
constexpr std::size_t kRowsInText = 15;
/// A smaller share of the time is not worth a remark.
constexpr double kNotableShare = 0.005;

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

Paragraph summary(const TuneResult& result) {
  const Speedup& speedup = result.speedup;
  const bool keeps_plan = result.served && result.served->withdrawn == 0;
  std::string text = result.accepted ? "Accepted"
                     : keeps_plan    ? "The plan stays as it is"
                                     : "Nothing accepted";
  if (speedup.pairs > 0) {
    text += fmt::format(": {} {} by {}, on {} of fresh runs",
                        result.accepted ? "a speed-up of" : "the best candidate gave",
                        with_interval(speedup), result.metric, format_count(speedup.pairs, "pair"));
  }
  const std::optional<ModelOutcome>& model = result.model;
  if (!result.accepted || (model && model->switched_off)) text += "; " + result.verdict;
  if (result.served) text += ".\n" + served_text(*result.served);
  if (model) {
    text +=
        ".\nOver a build without the cost model: the model alone " + with_interval(model->alone);
    if (result.accepted && !model->switched_off && model->with_plan)
      text += ", and with the plan " + with_interval(*model->with_plan);
  }
  return {text + fmt::format(".\n{} from {} in {} (building {}, running {}); noise {} in {}.",
                             format_count(result.trials, "trial"),
                             format_count(result.builds, "build"), format_duration(result.seconds),
                             format_duration(result.build_seconds),
                             format_duration(result.run_seconds), format_percent(result.noise),
                             result.metric)};
}

Figures figures(const TuneResult& result) {
  const Speedup& speedup = result.speedup;
  Figures made{{{"none", "no gain was confirmed"}}};
  if (result.accepted) {
    made.all[0] = {{fmt::format("{:.2f}x", speedup.value), {}, Tone::kGood},
                   fmt::format("confirmed: {:.2f} to {:.2f}, at 99%", speedup.low, speedup.high)};
  }
  if (result.baseline_cost > 0 && result.metric != "score") {
    const std::string before = cost_text(result.baseline_cost, result.metric);
    made.all.push_back(result.accepted
                           ? Figure{cost_text(result.baseline_cost / speedup.value, result.metric),
                                    "a run, down from " + before}
                           : Figure{before, "a run"});
  }
  made.all.push_back({format_percent(result.noise), "noise in " + result.metric});
  made.all.push_back(
      {std::to_string(result.trials), "trials in " + format_duration(result.seconds)});
  return made;
}

Charts charts(const TuneResult& result) {
  Chart::Series best{"best plan", {{0, 1}}};
  for (const Step& step : result.steps) {
    best.points.push_back(
        {static_cast<double>(step.trials), step.speedup, "after " + format_duration(step.seconds)});
  }
  best.points.push_back({static_cast<double>(result.trials), best.points.back().y});
  Charts made{{{"steps", "Gain against trials, in the search", "trials", "speed-up", {best}}}};
  Chart::Series pairs{"pair"};
  for (const double speedup : result.pair_speedups)
    pairs.points.push_back({static_cast<double>(pairs.points.size() + 1), speedup});
  if (!pairs.points.empty())
    made.all.push_back(
        {"dots", "Confirmation, on fresh runs", "pair of runs", "speed-up", {pairs}});
  return made;
}

Cell size_cell(const HotFunction& function) {
  if (!function.changed) return {"-", {}, Tone::kQuiet};
  const int growth =
      static_cast<int>(function.bytes_after) - static_cast<int>(function.bytes_before);
  return {fmt::format("{:+} B", growth), growth};
}

Table function_table(const TuneResult& result, Detail detail) {
  Table table{.kinds = "$$><<>>",
              .titles = {"Function", "File", "Time", "LLVM's decision", "Ours", "Gain", "Code"},
              .rows_in_text = detail == Detail::kBrief ? kBriefRows : kRowsInText};
  for (const HotFunction& function : result.functions) {
    const bool timed = function.speedup > 0 && function.speedup != 1;
    Cell ours = decisions_text(function, /*ours=*/true);
    if (!function.changed) ours.tone = Tone::kQuiet;
    table.rows.push_back(
        {function.name,
         place_text(function.file.empty() ? function.unit : function.file, function.line),
         percent_cell(function.share), decisions_text(function, /*ours=*/false), ours,
         timed ? ratio_cell(function.speedup) : Cell("-", {}, Tone::kQuiet), size_cell(function)});
  }
  return table;
}

/// Where the gain came from.
void add_stages(const TuneResult& result, Document& document) {
  if (!result.profile) return;
  const ProfileOutcome& profile = *result.profile;
  if (!profile.obstacle.empty()) {
    document.emplace_back(
        Paragraph{"There is no profile: " + profile.obstacle + '.', Tone::kQuiet});
    return;
  }
  Table table{.kinds = "<>><", .titles = {"Build", "A run", "Gain", ""}};
  const auto add = [&](const char* build, double speedup, const std::string& remark) {
    table.rows.push_back(
        {build,
         result.metric == "score" ? "-" : cost_text(result.baseline_cost / speedup, result.metric),
         ratio_cell(speedup), Cell(remark, {}, Tone::kQuiet)});
  };
  const bool searched =
      !without_counts(result.plan).empty() && profile.alone.value != result.speedup.value;
  const bool confirmed_alone = result.accepted && profile.used && !searched;
  add("bare", 1, "");
  add("with the profile", profile.alone.value,
      confirmed_alone ? "confirmed"
      : profile.used  ? "a first look"
                      : "a first look; not used");
  if (result.accepted && !confirmed_alone)
    add("with the search", result.speedup.value, "confirmed");
  document.emplace_back(std::move(table));

  std::string text = "The profile has counts for " + format_count(profile.functions, "function");
  if (profile.withheld > 0)
    text +=
        fmt::format("; {} more go without, to keep their results bit for bit", profile.withheld);
  if (profile.is_baseline) text += ". Below, LLVM's decisions are those that it makes with it";
  document.emplace_back(Paragraph{text + '.', Tone::kQuiet});
}

void add_untuned(const TuneResult& result, Document& document) {
  if (result.fp_withheld_share >= kNotableShare) {
    document.emplace_back(Paragraph{
        fmt::format("{} of the time is in code where some knobs were held back to keep "
                    "its results bit for bit. {}",
                    format_percent(result.fp_withheld_share),
                    result.fp_freeable_share >= kNotableShare
                        ? "To free them, tune with --fp as-flags-allow and a --tolerance. Where "
                          "products and sums are fused, building with -ffp-contract=off may do."
                        : "Where they would reorder a sum and that is fine, build with "
                          "-ffast-math, and tune with --fp as-flags-allow and a --tolerance.")});
  }
  if (result.foreign_share >= kNotableShare) {
    document.emplace_back(
        Paragraph{fmt::format("{} of the time is in code that was not compiled through "
                              "truecost-cc, such as system libraries, and cannot be tuned.",
                              format_percent(result.foreign_share))});
  }
}

void add_steps(const TuneResult& result, Document& document) {
  if (result.steps.empty()) return;
  Table table{.kinds = ">>>", .titles = {"Trials", "Time", "Best so far"}};
  for (const Step& step : result.steps) {
    table.rows.push_back(
        {std::to_string(step.trials), format_duration(step.seconds), ratio_cell(step.speedup)});
  }
  document.emplace_back(Heading{"Gain against trials"});
  document.emplace_back(std::move(table));
}

void add_rejections(const Rejections& rejections, Document& document) {
  if (rejections.listed.empty() && rejections.same_code == 0) return;
  Table table{.kinds = "$$><",
              .titles = {"Function", "Setting", "Gain", "Why"},
              .rows_in_text = kRowsInText};
  for (const Rejection& each : rejections.listed) {
    table.rows.push_back(
        {each.function, each.setting, each.speedup ? ratio_cell(*each.speedup) : "-", each.reason});
  }
  document.emplace_back(Heading{"Rejected candidates"});
  document.emplace_back(std::move(table));
  if (rejections.same_code == 0) return;
  document.emplace_back(Paragraph{
      format_count(rejections.same_code, "other setting") + " gave no new code, and needed no run.",
      Tone::kQuiet});
}

}  // namespace

void add_tuning(const StoreReader* store, const Job& job, Detail detail, Document& document) {
  const TuneResult& result = *job.tune;
  document.emplace_back(figures(result));
  document.emplace_back(summary(result));
  add_stages(result, document);
  document.emplace_back(charts(result));
  if (!result.functions.empty()) document.emplace_back(Heading{"Hot functions"});
  document.emplace_back(function_table(result, detail));
  if (result.accepted) {
    document.emplace_back(
        Paragraph{"A function's gain is from the search, and only the total is confirmed. "
                  "`truecost explain FUNCTION` says more.",
                  Tone::kQuiet});
  }
  add_untuned(result, document);
  if (result.accepted && detail == Detail::kPage) {
    document.emplace_back(Heading{"What changed"});
    for (const HotFunction& function : result.functions) {
      if (!function.changed) continue;
      document.emplace_back(Fold{function.name});
      add_explanation(*store, job, function, document);
    }
  }
  if (!result.plan.empty()) {
    document.emplace_back(Heading{"Plan"});
    document.emplace_back(Verbatim{plan_lines(result.plan)});
  }
  if (detail == Detail::kBrief) return;
  if (detail == Detail::kFull) add_steps(result, document);
  add_mispredictions(job, document);
  add_rejections(rejections_of(*store, job), document);
}

}  // namespace truecost
